"""Random numbers: the same as PyTorch draws on the CPU."""
