"""A notebook's solutions, for the site's build and for the tests.

A solution is a Markdown cell, tagged `solution`, with its code and its explanation in one fold.
Jupyter would run a code cell on Run All, however well it was hidden.
"""

import re
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]  # a notebook or a cell, as it is saved

FOLDED = re.compile(r"<details><summary>Solution</summary>\n\n(.*)\n\n</details>\s*", re.S)
CODE = re.compile(r"^```python\n(.*?)\n```$", re.M | re.S)


def is_solution(cell: Json) -> bool:
    return "solution" in cell["metadata"].get("tags", [])


def without_solutions(notebook: Json) -> Json:
    return notebook | {"cells": [cell for cell in notebook["cells"] if not is_solution(cell)]}


def solved(notebook: Json) -> Json:
    """The notebook with each solution unfolded into code cells that run, and cells of prose."""
    cells = []
    for cell in notebook["cells"]:
        cells += list(_unfolded(cell)) if is_solution(cell) else [cell]
    return notebook | {"cells": cells}


def _unfolded(cell: Json) -> Iterator[Json]:
    text = "".join(cell["source"])
    inside = FOLDED.fullmatch(text)
    if cell["cell_type"] != "markdown" or inside is None:
        raise ValueError(
            "a solution must be a Markdown cell that stands between <details><summary>Solution"
            f"</summary> and </details>, with a blank line inside each. This one is not:\n{text}"
        )
    for position, source in enumerate(CODE.split(inside[1])):  # prose and code by turns
        part = cell | {"id": f"{cell['id']}-{position}", "source": source.strip()}
        if position % 2:
            yield part | {"cell_type": "code", "execution_count": None, "outputs": []}
        elif part["source"]:
            yield part
