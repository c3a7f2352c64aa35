"""Drawings of one size, shown one at a time with a caption, buttons and a dot for each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from minigrad.viz.layout import Point
from minigrad.viz.picture import scrolling
from minigrad.viz.svg import Drawing, escape, tag

# The controls stand beside the drawing if there is room. A drawing taller than the window scrolls
# in its box; `--around` is how much of the window's height is taken by other things.
# The slides lie in one grid cell, so the page does not jump from one to the next.
_STYLE = """
.minigrad-show {
  display: flex; flex-wrap: wrap; align-items: start; gap: 0 24px; margin: 0; text-align: left;
  --around: 68px;
}
.jp-Notebook .minigrad-show { --around: 170px; }
@media (max-width: 700px) { .minigrad-show { --around: 240px; } }
.minigrad-panel { flex: 1 1 260px; min-width: 0; max-width: 380px; }
.minigrad-panel + div { max-height: max(320px, 100vh - var(--around)); }
.minigrad-buttons { display: flex; gap: 8px; }
.minigrad-buttons > button {
  padding: 5px 16px; border: 1px solid; border-radius: 4px; background: none; color: inherit;
  font: inherit; font-size: 13px; cursor: pointer;
}
.minigrad-buttons > button:hover { background: #d97a1630; }
.minigrad-show:has(input:first-child:checked) button:first-child,
.minigrad-show:has(input:last-child:checked) button:last-child {
  opacity: 0.35; background: none; cursor: default;
}
.minigrad-dots { display: flex; flex-wrap: wrap; gap: 8px 10px; margin: 10px 3px; }
.minigrad-dots > input {
  appearance: none; box-sizing: border-box; width: 14px; height: 14px; margin: 0;
  border: 1px solid; border-radius: 7px; color: inherit; cursor: pointer;
}
.minigrad-dots > input:checked { background: #d97a16; box-shadow: inset 0 0 0 1px; }
.minigrad-dots > input:focus-visible { outline: 2px solid currentColor; outline-offset: 1px; }
.minigrad-stack { display: grid; }
.minigrad-stack > * { grid-area: 1 / 1; visibility: hidden; }
.minigrad-words, .minigrad-failure {
  margin-bottom: 10px; font-size: 14px; line-height: 1.45;
  white-space: pre-wrap; overflow-wrap: anywhere;
}
.minigrad-failure {
  display: none; padding-left: 10px; border-left: 3px solid #e5484d; font: 12px/1.5 monospace;
}
.minigrad-show:has(input:last-child:checked) .minigrad-failure { display: block; }
"""
_SHOW_NTH = (
    ".minigrad-show:has(input:nth-child({0}):checked) .minigrad-stack > :nth-child({0}) "
    "{{ visibility: visible; }}"
)

# The dots are radio buttons, and work with no script. The rest only clicks a neighbouring dot.
_CLICK = "this.form.querySelector(':checked').{}ElementSibling?.click()"

# Left to themselves, the arrow keys would wrap round, or JupyterLab would take them.
_ON_KEY = """
const onDot = event.target.type == 'radio';
const keys = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -onDot, ArrowDown: +onDot};
if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
event.preventDefault();
event.stopPropagation();
this.querySelectorAll('button')[keys[event.key] < 0 ? 0 : 1].click();
if (onDot) this.querySelector(':checked').focus({preventScroll: true});
"""

_ON_CHANGE = """
const box = this.lastElementChild, {x, y} = event.target.dataset;
box.scrollTo(x - box.clientWidth / 2, y - box.clientHeight / 2);
"""


class Slide(NamedTuple):
    caption: str
    drawing: Drawing
    centre: Point  # what to keep in view if the drawing has to scroll


def slide_show(title: str, slides: Sequence[Slide], failure: str = "") -> str:
    """The HTML. `failure` shows with the last slide."""
    dots, captions, drawings, rules = [], [], [], []
    for n, (caption, drawing, (x, y)) in enumerate(slides, start=1):
        step = f"Step {n} of {len(slides)}."
        dots.append(
            f'<input type="radio" name="step" data-x="{x:.0f}" data-y="{y:.0f}" '
            f'aria-label="{step} {escape(caption)}"{" checked" * (n == 1)}>'
        )
        captions.append(_div("words", f"<b>{step}</b> {escape(caption)}"))
        drawings.append(drawing.markup(f"{title} at step {n}", caption))
        rules.append(_SHOW_NTH.format(n))
    buttons = [
        tag("button", words, type="button", onclick=_CLICK.format(side))
        for words, side in [("Back", "previous"), ("Next", "next")]
    ]
    panel = _div(
        "panel",
        _div("buttons", *buttons),
        _div("dots", *dots),
        _div("stack", *captions, aria_live="polite"),
        _div("failure", escape(failure)) if failure else "",
    )
    stack = _div("stack", *drawings, style=f"width:{math.ceil(slides[0].drawing.width)}px")
    # A form of its own, and no ids, keep the dots apart from those in a copy of the same cell.
    return f"<style>{_STYLE}{''.join(rules)}</style>" + tag(
        "form",
        panel + scrolling(stack, title),
        method="dialog",  # so that Enter submits nothing
        autocomplete="off",
        aria_label=f"{title}, step by step",
        onkeydown=" ".join(_ON_KEY.split()),
        onchange=" ".join(_ON_CHANGE.split()),
        **{"class": "minigrad-show"},
    )


def _div(kind: str, *content: str, **attributes: str) -> str:
    return tag("div", "".join(content), **{"class": f"minigrad-{kind}"}, **attributes)
