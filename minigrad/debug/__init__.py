"""Ask a tensor about itself, catch writes that autograd cannot see, and measure memory."""

from minigrad.debug._engine import trace
from minigrad.debug._explain import Explanation, explain
from minigrad.debug._memory import MemoryReport, track_memory
from minigrad.debug._silent_writes import catch_silent_writes

__all__ = ["Explanation", "MemoryReport", "catch_silent_writes", "explain", "track_memory", "trace"]
