"""Practice in a terminal."""

import sys
from collections.abc import Collection
from pathlib import Path

import minigrad.viz as viz
from minigrad.exercises.drills import storing, text
from minigrad.exercises.drills.making import Drill
from minigrad.exercises.drills.progress import Progress
from minigrad.exercises.drills.tutor import Tutor

KEYS = "Type a letter to answer. Or: l shows the last drill in full, m what is mastered, q quits."


def run(path: Path, chapters: Collection[int], *, check_up: bool, fresh: Progress) -> None:
    """Set drills until the learner quits. Progress is saved after each answer."""
    last: Drill | None = None
    tutor = Tutor(storing.load(path, fresh), chapters, check_up=check_up)
    print(f"{KEYS}\nEach program follows `import torch`. Progress is kept in {path}.")
    while True:
        drill, in_check_up = tutor.drill(), tutor.in_check_up
        print(f"\n--- {text.title(tutor)} ---\n{text.question(drill)}\n")
        answer = _ask(drill, last, tutor)
        if answer is None:
            print(f"\n{text.title(tutor)}. The next run carries on from here.")
            return
        feedback = tutor.answer(answer)
        storing.save(path, tutor.progress)
        print(f"\n{text.explanation(feedback)}")
        if in_check_up and not tutor.in_check_up:
            print(f"\n{text.reading_list(tutor)}")
        last = drill
        if not feedback.right and sys.stdin.isatty() and not _goes_on(drill):
            return


def _goes_on(drill: Drill) -> bool:
    """Wait, or the next drill would push the explanation off the screen."""
    while (typed := _typed("\nEnter goes on, and l shows each line in full: ")) == "l":
        print(viz.lines(drill.program))
    return typed != "q"


def _typed(prompt: str) -> str:
    try:
        typed = input(prompt).strip().rstrip(").").lower()
    except (EOFError, KeyboardInterrupt):
        return "q"
    return "q" if typed in ("quit", "exit") else typed


def _ask(drill: Drill, last: Drill | None, tutor: Tutor) -> str | None:
    """The answer that was chosen, or None to quit."""
    choices = dict(zip(text.LETTERS, drill.choices, strict=False))
    while True:
        typed = _typed(f"Your answer ({'/'.join(choices)}): ")
        if typed in choices or typed == "q":
            return choices.get(typed)
        if typed == "l":
            print(viz.lines(last.program) if last else "Answer a drill first.")
        else:
            print(text.standing(tutor) if typed == "m" else KEYS)
