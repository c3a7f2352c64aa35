"""The facts that `diagnose` gathers while a program runs. The checks in `_mistakes` judge them.

    sites      which of the reader's lines is running
    values     quick looks at an array
    makers     tensors that no op makes
    records    what is known of a leaf, a node, a pass, an optimizer and a cut
    lineage    which leaves and marks each tensor descends from
    run        the gradients and updates, pass by pass
    relay      hands the engine's events to those that want them
    source     finding a line that sends no event

Nothing here keeps a tensor or a node alive, and no record is kept for each step.
"""
