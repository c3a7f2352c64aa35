"""The engine's rare features. Each meets the main path in a line or two, which a reader skips."""
