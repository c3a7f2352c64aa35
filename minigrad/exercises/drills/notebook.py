"""Practice in a notebook cell. It never waits for input, so Run All goes through."""

import html
import re
from dataclasses import dataclass
from types import EllipsisType

import minigrad.viz as viz
from minigrad.exercises.drills import storing, text
from minigrad.exercises.drills.explaining import Feedback
from minigrad.exercises.drills.making import Drill
from minigrad.exercises.drills.progress import Progress
from minigrad.exercises.drills.tutor import Tutor


@dataclass(frozen=True, repr=False)
class Sheet:
    """What the cell shows: how the last answer went, and then a drill."""

    answered: tuple[Drill, Feedback] | None
    question: str

    def __repr__(self) -> str:
        before = [text.explanation(self.answered[1])] if self.answered else []
        return "\n\n".join([*before, self.question])

    def _repr_html_(self) -> str:
        parts = [_pre(self.question)]
        if self.answered:
            drill, feedback = self.answered
            link = html.escape(feedback.belief.section.link)
            picture = viz.lines(drill.program)._repr_html_()
            parts[:0] = [
                _pre(text.explanation(feedback)),
                f'<p><a href="{link}">Go to that section</a></p>' * (not feedback.right),
                f"<details><summary>Step through it</summary>{picture}</details><hr>",
            ]
        return "".join(parts)


_fresh = Progress()
_shown: dict[int | None, Drill] = {}  # an answer counts only for a drill that has been seen
_last: dict[tuple[int | None, str], Sheet] = {}


def practice(chapter: int | None = None, answer: str | EllipsisType = ...) -> Sheet:
    """Show a drill. Put the label of a choice in `answer`, and run the cell again for the next.

    Progress is kept in `~/.minigrad/practice.json`, or in the file that the environment variable
    `MINIGRAD_PROGRESS` names. `python -m minigrad.exercises practice` uses the same file.

    Args:
        chapter: Practise the beliefs of this chapter. With none, begin with the check-up and go
            on through the whole course.
        answer: A label such as "3b". Its number keeps a second run from answering the next drill.
    """
    path = storing.default_path()
    chapters = [] if chapter is None else [chapter]
    tutor = Tutor(storing.load(path, _fresh), chapters, check_up=not chapters)
    label = "" if answer is ... else re.sub(r"[\s).]", "", str(answer)).lower()
    drill, number = tutor.drill(), tutor.progress.turn + 1
    choices = {
        f"{number}{letter}": choice
        for letter, choice in zip(text.LETTERS, drill.choices, strict=False)
    }
    seen = _shown.get(chapter) == drill
    if seen and label in choices:
        in_check_up = tutor.in_check_up
        feedback = tutor.answer(choices[label])
        storing.save(path, tutor.progress)
        note = text.reading_list(tutor) if in_check_up and not tutor.in_check_up else ""
        _last.clear()
        _last[chapter, label] = Sheet((drill, feedback), _ask(tutor, chapter, note))
    elif not (seen and (chapter, label) in _last):
        note = f"{answer!r} is not an answer to the drill below." if label else ""
        return Sheet(None, _ask(tutor, chapter, note))
    return _last[chapter, label]


def _ask(tutor: Tutor, chapter: int | None, note: str) -> str:
    drill = _shown[chapter] = tutor.drill()
    number = str(tutor.progress.turn + 1)
    how = f'Write a label in the call, such as answer="{number}a", and run the cell again.'
    question = f"{text.title(tutor)}. {text.question(drill, number)}"
    return "\n\n".join(filter(None, [note, question, how]))


def _pre(words: str) -> str:
    return f'<pre class="tex2jax_ignore" style="white-space:pre-wrap">{html.escape(words)}</pre>'
