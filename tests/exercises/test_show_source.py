import pytest

import minigrad.exercises
from minigrad.exercises import show_source
from tests.notebooks import Cell, run


class Sample:
    """About the class."""

    @property
    def area(self):
        """About the property,

        at length.
        """
        width = 2
        height = 3
        return width * height


def test_whole_and_without_docstrings():
    assert "at length" in show_source(Sample).code
    assert "About" not in show_source(Sample, docstring=False).code
    assert show_source(Sample.area, docstring=False).code == (
        "@property\ndef area(self):\n    width = 2\n    height = 3\n    return width * height"
    )


def test_an_excerpt_has_both_its_ends():
    assert show_source(Sample, start="width =", end="height").code == "width = 2\nheight = 3"


@pytest.mark.parametrize(
    "ends", [{"start": "depth"}, {"end": "depth"}, {"start": "return", "end": "width = 2"}]
)
def test_an_end_that_is_not_there_warns_and_shows_the_whole(ends):
    with pytest.warns(UserWarning, match="found no line with") as caught:
        assert show_source(Sample, **ends) == show_source(Sample)
    assert [warning.filename for warning in caught] == [__file__]


def test_that_warning_fails_a_notebook_of_the_course():
    cell = Cell("from minigrad.exercises import *; show_source(expect, end='no such text')")
    with pytest.raises(AssertionError, match="UserWarning: show_source found no line"):
        run([cell])


def test_names_the_file_from_the_package_down():
    listing = show_source(minigrad.exercises.expect, end="def ")
    assert repr(listing).startswith("# minigrad/exercises/expecting.py: expect\n@contextmanager")
    assert listing._repr_markdown_() == f"````python\n{listing!r}\n````"
    assert show_source(minigrad.exercises).origin == "minigrad/exercises/__init__.py"
