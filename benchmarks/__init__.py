"""minigrad against PyTorch and other peers. Run `make bench`, or `python -m benchmarks`."""
