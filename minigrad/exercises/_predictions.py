"""Say where a prediction is off, without saying what is right."""

from collections.abc import Iterator, Sequence
from typing import Any

from minigrad.backend import dtype
from minigrad.exercises.judging import equal, plain

Mistake = tuple[object, str]  # a wrong answer, and the thinking that leads to it
FORMS: dict[tuple[type, ...], str] = {
    (bool,): "True or False",
    (int, float): "a number",
    (list, tuple): "a list or a tuple",
    (dict,): "a dict",
    (dtype,): "a dtype",
    (str,): "a string",
}
MOST_SHOWN = 8
OFFER = "To see the answer, add reveal=True to the call of check."


def compare(answer: object, truth: object, mistakes: Sequence[Mistake]) -> None:
    """Fail unless `answer` is `truth`, naming the parts that are off and any known mistake."""
    answer, truth = plain(answer), plain(truth)
    if equal(answer, truth):
        return
    lines = list(_differences(answer, truth, "Your prediction"))
    if len(lines) > MOST_SHOWN:
        lines[MOST_SHOWN:] = [f"And {len(lines) - MOST_SHOWN} more."]
    lines += [why for wrong, why in mistakes if _holds(answer, plain(wrong))]
    lines.append(OFFER)
    raise AssertionError("\n".join(lines))


def _differences(got: Any, truth: Any, part: str) -> Iterator[str]:
    if equal(got, truth):
        return
    if _form(got) != _form(truth) and _form(got) and _form(truth):
        yield f"{part} should be {_form(truth)}, and you gave {got!r}."
    elif isinstance(got, dict) and isinstance(truth, dict):
        if got.keys() != truth.keys():
            yield f"{part} should have the keys {', '.join(map(repr, truth))}."
            return
        for key in truth:
            yield from _differences(got[key], truth[key], f"{part} for {key!r}")
    elif isinstance(got, list | tuple) and isinstance(truth, list | tuple):
        if len(got) != len(truth):
            yield f"{part}, {got!r}, has too {'many' if len(got) > len(truth) else 'few'} items."
        elif any(_form(ours) != _form(theirs) for ours, theirs in zip(got, truth, strict=True)):
            forms = " or ".join(sorted({_form(item) or "None" for item in truth}))
            yield f"{part}, {got!r}, is off: each of its items should be {forms}."
        else:
            off = [
                str(n) for n, pair in enumerate(zip(got, truth, strict=True)) if not equal(*pair)
            ]
            yield f"{part}, {got!r}, is off at position{'s' * (len(off) > 1)} {', '.join(off)}."
    else:
        yield f"{part}, {got!r}, is off."


def _form(value: object) -> str | None:
    """What sort of answer this is. None has no sort: whether it is None is often the question."""
    return next((form for kinds, form in FORMS.items() if isinstance(value, kinds)), None)


def _holds(answer: object, wrong: object) -> bool:
    """Whether the answer has this mistake in it. A dict need give only the parts that it spoils."""
    if isinstance(answer, dict) and isinstance(wrong, dict):
        return all(key in answer and equal(answer[key], wrong[key]) for key in wrong)
    return equal(answer, wrong)
