import math

import pytest

from ageing.wording import format_number, format_p


@pytest.mark.parametrize(
    ("value", "precision", "text"),
    [
        (-0.012345, 0.004, "−0.0123"),
        (1234.5, 250, "1,234"),
        (-1e-5, 0.1, "0.00"),
        (math.nan, 1, "–"),
        (0, math.nan, "0"),
    ],
)
def test_numbers_are_rounded_to_their_uncertainty(value, precision, text):
    assert format_number(value, precision) == text


def test_p_values_are_never_shown_as_zero_or_one():
    assert [format_p(p) for p in (1e-9, 0.0123, 0.456, 1)] == ["< 0.001", "0.012", "0.46", "> 0.99"]
    assert [format_p(p) for p in (0.0499, 0.0501)] == ["< 0.05", "0.050"]
