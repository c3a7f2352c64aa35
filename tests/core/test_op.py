"""Writing an op down."""

import pytest

from minigrad.extend import Op


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"d_x": lambda self, grad: grad}, r"Twice.d_x is not named after one of \['input'\]"),
        ({"d_input": lambda self, grad, output: grad}, r"names \['output'\], but may name only"),
    ],
)
def test_a_misspelt_rule_is_refused(rules, message):
    with pytest.raises(TypeError, match=message):
        type("Twice", (Op,), {"forward": lambda self, input: 2 * input, **rules})
