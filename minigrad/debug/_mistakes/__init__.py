"""The kinds of mistake that `diagnose` looks for, one to a file.

Each reports only harm that it has seen. A `detach()` is no mistake, for instance, until a
parameter behind it has been asked for its gradient and has never had one. Where a sound program
could do just the same, a check says nothing: a false alarm is worse than a miss.
"""

from minigrad.debug._mistakes.applied_twice import AppliedTwice
from minigrad.debug._mistakes.broadcast import Broadcast
from minigrad.debug._mistakes.carried_graph import CarriedGraph
from minigrad.debug._mistakes.cut_graph import CutGraph
from minigrad.debug._mistakes.hidden_write import HiddenWrite
from minigrad.debug._mistakes.kept_graph import KeptGraph
from minigrad.debug._mistakes.loop_order import LoopOrder
from minigrad.debug._mistakes.lost_leaf import LostLeaf
from minigrad.debug._mistakes.never_updated import NeverUpdated
from minigrad.debug._mistakes.no_create_graph import NoCreateGraph
from minigrad.debug._mistakes.no_zero_grad import NoZeroGrad
from minigrad.debug._mistakes.not_finite import NotFinite
from minigrad.debug._mistakes.nothing_loaded import NothingLoaded
from minigrad.debug._mistakes.shared_state import SharedState
from minigrad.debug._mistakes.zero_derivative import ZeroDerivative
from minigrad.debug._watcher.run import Check

# Most important first. A cause comes before its symptoms, which then keep quiet where they can.
CHECKS: list[type[Check]] = [
    NoCreateGraph,
    LostLeaf,
    CutGraph,
    NeverUpdated,
    CarriedGraph,
    ZeroDerivative,
    LoopOrder,
    NoZeroGrad,
    Broadcast,
    NotFinite,
    AppliedTwice,
    HiddenWrite,
    NothingLoaded,
    SharedState,
    KeptGraph,
]
