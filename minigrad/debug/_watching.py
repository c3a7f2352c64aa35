"""Audits: how a tool looks at a saved tensor when backward reads it."""

from collections.abc import Callable
from typing import TypeAlias

from minigrad.core import Node, Saved
from minigrad.viz.arrays import fingerprint

Audit: TypeAlias = Callable[[Node, Saved], None]


def add_audit(saved: Saved, audit: Audit) -> None:
    """Run `audit` whenever backward reads `saved`. It is let go when the saved tensor is."""
    earlier = saved.audit

    def both(node: Node, saved: Saved) -> None:
        earlier(node, saved)
        audit(node, saved)

    saved.audit = audit if earlier is None else both


def on_silent_write(saved: Saved, report: Audit) -> None:
    """Run `report` if backward finds other values in `saved` than it holds now."""

    def compare(node: Node, saved: Saved) -> None:
        if fingerprint(saved.array) != original:
            report(node, saved)

    if saved.array is not None:
        original = fingerprint(saved.array)
        add_audit(saved, compare)
