"""Old path: where the update rules were before each had a file of its own."""

from minigrad.optim import SGD, Adam, AdamW, RMSprop

__all__ = ["SGD", "Adam", "AdamW", "RMSprop"]
