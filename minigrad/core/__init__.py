"""The engine: what a tensor is, how the graph is recorded, and how backward walks it.

Read it in this order:

    state      a tensor's fields, and what two tensors can share
    modes      no_grad and its kin
    graph      nodes and edges
    op         how an op is written down
    apply      calling one, in place or not
    record     the node that a call leaves behind
    saved      what that node keeps, and how it can be lost
    backward   the loop over the graph
    copies     clone, a view, detach and .data, side by side
    views      how a view's history follows its base's
    writes     which writes are refused, and what the others do to history

You need not open anything else. A few things come from outside, and turn up throughout:

    Array, Layout   a NumPy array; and the shape, strides and offset that lay one over flat memory
    Place           a line of your program. `readers_place()` notes the one that is running,
                    `quote(place)` prints it in an error, and `see(9)` names a chapter there.
                    `DIAGNOSE` is a sentence that points to the `debug` tools.
    QUIET           `QUIET.copy().run(f, x)` is `f(x)` with NumPy's warnings off: 1 / 0 is silent
    observers       tools such as `debug` that listen in. Skip each `if observers:`.
    levels          forward mode, the subject of chapter 12. Skip each `if modes.levels:`.
"""
