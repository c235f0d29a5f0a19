import pytest

from moot.errors import InputError
from moot.tools.calculator import Calculator

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2", 0.3),
        (" (640 − 180) × 12", 5520),
        ("1,800 / 450", 4),
        ("2^10 + 1", 1025),
        ("-7 // 2 + -7 % 2", -3),
        ("round(2 / 3, 2) + max(1, 200) + sqrt(9)", 203.67),
        ("10 ** 30", 1e30),
    ],
)
async def test_arithmetic(expression, value):
    assert await Calculator().run({"expression": expression}) == {"value": value}


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1 / 0", "zero"),
        ("9 ** 9 ** 9", "too large"),
        ("sqrt(-1)", "no value"),
        ("ln(0)", "finite"),
        ("max(1,200)", "ambiguous"),
        ("len('a')", "only numbers"),
        ("(1).real", "only numbers"),
        ("True + 1", "only numbers"),
        ("sqrt(1, 2)", "not arithmetic"),
        ("", "not arithmetic"),
        ("(" * 240 + "1" + ")" * 240, "not arithmetic"),
        ("1+" * 300, "at most"),
        (7, "text"),
    ],
)
async def test_anything_else_is_refused_with_its_cause(expression, cause):
    with pytest.raises(InputError, match=cause):
        await Calculator().run({"expression": expression})
