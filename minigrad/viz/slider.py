"""How a program looks line by line: the code on the left, the state on the right, one slider."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from minigrad.viz.facts import COLUMNS
from minigrad.viz.picture import Picture, scrolling
from minigrad.viz.reading import counted
from minigrad.viz.svg import Drawing, escape, tag, text

_TITLE = "The program, line by line"
_LINES_AFTER = 200  # how much of the listing is kept, below the last line that ran

# Each rule starts at the form, so that it outweighs the page's own rules for tables and buttons.
_STYLE = """
form.minigrad-lines { margin: 0; font-size: 13px; line-height: 1.45; text-align: left; }
form.minigrad-lines [hidden] { display: none !important; }
form.minigrad-lines > header { display: flex; align-items: center; gap: 8px; padding: 2px; }
form.minigrad-lines input { flex: 1; min-width: 0; height: 28px; accent-color: #d97a16; }
form.minigrad-lines button {
  padding: 5px 16px; border: 1px solid; border-radius: 4px; background: none; color: inherit;
  font: inherit; cursor: pointer;
}
form.minigrad-lines p { margin: 6px 0; }
.minigrad-columns, .minigrad-drawings {
  display: flex; flex-wrap: wrap; align-items: start; gap: 12px 20px;
}
.minigrad-program { flex: 1 1 300px; min-width: 0; }
.minigrad-state { flex: 3 1 440px; min-width: 0; }
.minigrad-listing { position: relative; max-height: 360px; overflow: auto; background: #8881; }
@media (max-width: 700px) { .minigrad-listing { max-height: 160px; } }
.minigrad-listing > div {
  box-sizing: border-box; width: max-content; min-width: 100%; padding-right: 8px;
  border-left: 3px solid transparent; font: 12px/1.6 ui-monospace, monospace; white-space: pre;
}
.minigrad-listing > [aria-current="step"] { border-color: #d97a16; background: #d97a1630; }
.minigrad-listing span { opacity: 0.7; }
.minigrad-printed, .minigrad-raised {
  margin-top: 8px; padding-left: 10px; border-left: 3px solid #8888;
  font: 12px/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere;
}
.minigrad-raised { border-color: #e5484d; }
form.minigrad-lines table.minigrad-facts {
  display: table; width: 100%; margin: 0 0 12px; border-collapse: collapse; table-layout: auto;
  font-size: 12px;
}
form.minigrad-lines .minigrad-facts :is(th, td) {
  padding: 3px 6px; border-bottom: 1px solid #8884; text-align: left; vertical-align: top;
}
form.minigrad-lines .minigrad-facts tr { background: none !important; }
form.minigrad-lines .minigrad-facts mark {
  margin: -1px -3px; padding: 1px 3px; background: #d97a1640; color: inherit; font-weight: bold;
  word-break: normal;
}
"""

# An element with `data-at` shows only at those steps, and a line with `data-on` is marked at them.
_ON_INPUT = """
const step = this.querySelector('input').value, has = list => list.split(' ').includes(step);
this.style.minHeight = this.offsetHeight + 'px';
for (const part of this.querySelectorAll('[data-at]')) part.hidden = !has(part.dataset.at);
for (const row of this.querySelectorAll('[data-on]'))
  row.ariaCurrent = has(row.dataset.on) && 'step';
const line = this.querySelector('[aria-current=step]'), box = line?.parentElement;
box?.scrollTo(0, line.offsetTop - box.clientHeight / 2);
"""
_MOVE = """
const slider = this.form.querySelector('input');
slider.value = +slider.value + +this.value;
slider.dispatchEvent(new Event('input', {bubbles: true}));
"""
_KEEP_KEYS = "if (/Arrow|Home|End|Page/.test(event.key)) event.stopPropagation()"  # from JupyterLab


class TableRow(NamedTuple):
    name: str
    words: list[str]  # for each of `COLUMNS`
    changed: list[bool]


class Step(NamedTuple):
    lines: range
    caption: str
    printed: str = ""
    is_gap: bool = False  # it stands for many lines
    rows: Sequence[TableRow] = ()
    left_out: int = 0  # tensors that have no row
    graph: Drawing | None = None
    memory: str = ""
    failure: str = ""


class Slider(Picture):
    def __init__(self, source: list[str], steps: list[Step], note: str) -> None:
        self._source, self._steps, self._note = source, steps, note
        written = [line for step in steps for line in _as_text(step, source)]
        nothing = Drawing(240, 24, [text(4, 12, "The program ends with no graph.")])
        super().__init__(_TITLE, "\n".join([*written, note]).strip(), steps[-1].graph or nothing)

    def _drawn(self) -> str:
        steps = self._steps
        slider = (
            f'<input type="range" min="1" max="{len(steps)}" value="1" aria-label="Step" '
            f'onkeydown="{_KEEP_KEYS}">'
        )
        back, onward = (
            tag("button", words, type="button", value=by, onclick=_one_line(_MOVE))
            for words, by in [("Back", -1), ("Next", 1)]
        )
        captions = [
            tag("p", f"<b>Step {n} of {len(steps)}.</b> {escape(step.caption)}")
            for n, step in enumerate(steps, start=1)
        ]
        captions[-1] += tag("p", escape(self._note)) if self._note else ""
        graphs = [step.graph.markup("The graph", "") if step.graph else "" for step in steps]
        drawings = _by_step(graph and scrolling(graph, "The graph") for graph in graphs)
        drawings += _by_step(step.memory for step in steps)
        program = _div("program", self._listing() + _by_step(map(_messages, steps)))
        state = _div("state", _by_step(map(_table, steps)) + _div("drawings", drawings))
        return f"<style>{_STYLE}</style>" + tag(
            "form",
            tag("header", back + slider + onward)
            + tag("div", _by_step(captions), aria_live="polite")
            + _div("columns", program + state),
            method="dialog",  # so that Enter submits nothing
            autocomplete="off",
            aria_label=_TITLE,
            oninput=_one_line(_ON_INPUT),
            **{"class": "minigrad-lines"},
        )

    def _listing(self) -> str:
        marked = defaultdict(list)
        for n, step in enumerate(self._steps, start=1):
            for line in step.lines:
                marked[line].append(str(n))
        shown = self._source[: max(marked, default=0) + _LINES_AFTER]
        lines = [
            tag(
                "div",
                f"<span>{n:3}  </span>{escape(line.expandtabs(4))}",
                data_on=" ".join(marked[n]) or None,
                aria_current="step" if n in self._steps[0].lines else None,
            )
            for n, line in enumerate(shown, start=1)
        ]
        if more := len(self._source) - len(shown):
            lines.append(tag("div", f"     and {counted(more, 'more line')}"))
        return _div("listing", "".join(lines), tabindex="0", role="group", aria_label="The program")


def _by_step(parts: Iterable[str]) -> str:
    """A part for each step, shown at that step. Parts that are the same are written once."""
    steps = defaultdict(list)
    for n, part in enumerate(parts, start=1):
        steps[part].append(str(n))
    return "".join(
        tag(
            "div",
            part,
            data_at=" ".join(at),
            hidden=None if "1" in at else "",
            style="max-width:100%",
        )
        for part, at in steps.items()
        if part
    )


def _table(step: Step) -> str:
    if not step.rows:
        return tag("p", "No name stands for a tensor here.")
    body = ""
    for name, words, changed in step.rows:
        cells = [tag("mark", escape(w)) if new else escape(w) for w, new in zip(words, changed)]
        columns = "".join(tag("td", cell) for cell in cells)
        body += tag("tr", tag("th", escape(name), scope="row") + columns)
    head = tag("tr", "".join(tag("th", name) for name in ["Name", *COLUMNS]))
    table = tag("table", tag("thead", head) + tag("tbody", body), **{"class": "minigrad-facts"})
    notes = ["What has just changed is marked."]
    if step.left_out:
        notes.append(f"Left out: {counted(step.left_out, 'tensor')} that changed longer ago.")
    if any("<shape" in word for row in step.rows for word in row.words):
        notes.append("Of a large tensor only the shape is shown.")
    return scrolling(table, "The tensors") + tag("p", " ".join(notes), style="opacity:0.75")


def _messages(step: Step) -> str:
    kinds = [("printed", step.printed), ("raised", step.failure)]
    return "".join(_div(kind, escape(words)) for kind, words in kinds if words)


def _as_text(step: Step, source: list[str]) -> Iterator[str]:
    if step.is_gap or not step.lines:
        yield step.caption
    else:
        yield f"line {step.lines.start}: {source[step.lines.start - 1].strip()}"
    for name, words, changed in step.rows:
        news = [f"{c.lower()} {w}" for c, w, new in zip(COLUMNS, words, changed) if new]
        if news:
            yield f"    {name}: {'; '.join(news).replace('graph no graph', 'no graph')}"
    yield from (f"    | {line}" for line in step.printed.splitlines())
    yield from step.failure.splitlines()


def _div(kind: str, content: str, **attributes: str) -> str:
    return tag("div", content, **{"class": f"minigrad-{kind}"}, **attributes)


def _one_line(script: str) -> str:
    return " ".join(script.split())
