"""The engine: what a tensor is, how the graph is recorded, and how backward walks it.

Read it in this order:

    state      a tensor's fields, and what two tensors can share
    modes      no_grad and its kin
    graph      nodes and edges
    leaves     where the graph ends, and how `.grad` adds up
    saved      what a node keeps, and the two ways to lose it
    op         how an op is written down; it is also its own node
    calls      calling one, in place or not
    record     how a call joins the graph
    backward   the loop over the graph
    copies     clone, a view, detach and .data, side by side
    views      how a view's history follows its base's
    writes     which writes are refused, and what the others do to history

You need not open anything else. A few things come from outside, and turn up throughout:

    Array, Layout   a NumPy array; and the shape, strides and offset that lay one over flat memory
                    `cells_of(array)` is that flat memory, and `strided(cells, layout)` an array
                    over it. Neither copies.
    Place           a line of your program. `readers_place()` notes the one that is running,
                    `quote(place)` prints it in an error, and `see(9)` names a chapter there.
    promotion       converts operands of mixed dtypes, and words the errors for those that clash
    QUIET           `QUIET.copy().run(f, x)` is `f(x)` with NumPy's warnings off: 1 / 0 is silent
    a + b, a.sum()  tensors have their usual methods in here too. Those that compute call `apply`.

A rare feature meets the engine in one line, and lives in `advanced/`. Skip these lines at first:

    observers      tools such as `debug`, which listen in; `notify` tells them what happens
    node.hooks     `register_hook` and `retain_grad`
    inspecting     what people and pictures may ask of a node, such as its name
    rare           a quick test that often comes before one of the next three
    modes.levels   forward mode, the subject of chapter 12; so are `jvp`, `dual` and `tangents`
    modes.pack     `saved_tensors_hooks`
    inference      `inference_mode`
"""

# What the library is written with.
# ruff: noqa: F401
# mypy: implicit-reexport
from minigrad.core.advanced.inspecting import renamed
from minigrad.core.advanced.linear import Bilinear, Linear
from minigrad.core.advanced.observers import Observer, notify, observers, unobserved, watching
from minigrad.core.advanced.quoting import Place, line_of, quote, readers_place, see, shorten, warn
from minigrad.core.calls import IN_PLACE, apply, apply_in_place
from minigrad.core.copies import Clone, ViewOp, make_view
from minigrad.core.graph import Edge, Edges, Grads, Node, attach
from minigrad.core.modes import enable_grad, is_grad_enabled, no_grad, set_grad_enabled
from minigrad.core.op import Args, Elementwise, Op
from minigrad.core.saved import Saved, save
from minigrad.core.state import Storage, Tensor, VersionCounter, wrap
from minigrad.core.views import edge_to, history_of, is_tracked
