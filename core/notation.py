"""How numbers and symbols are written."""

import math
import re
from collections.abc import Iterable, Sequence

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def sub(symbol: str, index: int) -> str:
    return symbol + str(index).translate(_SUBSCRIPTS)


def raised(base: str, power: int) -> str:
    return base + str(power).translate(_SUPERSCRIPTS)


def exact(value: float) -> str:
    """The shortest text that reads back as the same number, as one would type it: 3, 0.1, 1e-7."""
    return _short_exponent(repr(float(value) + 0.0).removesuffix(".0"))


def number(value: float, digits: int = 5) -> str:
    """A number rounded for reading. Below a hundred million, no digit before the point is dropped."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "∞" if value > 0 else "−∞"
    size = abs(value)
    text = f"{size:.0f}" if 10 ** (digits - 1) <= size < 1e8 else f"{size:.{digits}g}"
    return ("−" if value < 0 else "") + _short_exponent(text)


def padded(value: float) -> str:
    """Five significant digits with their trailing zeros, so that a changing number keeps its width."""
    if not math.isfinite(value):
        return number(value)
    return _short_exponent(f"{value:#.5g}".removesuffix("."))


def roughly(count: float) -> str:
    """A count to two digits."""
    return f"{float(f'{count:.2g}'):,.0f}" if count < 1e9 else number(count, 2)


def bracketed(value: float) -> str:
    """A number as the right-hand side of an operator."""
    return f"({number(value)})" if value < 0 else number(value)


def as_name(name: str) -> str:
    """A column called 23 is quoted, so that it is not taken for a number."""
    return name if re.search(r"[^\W\d]", name) else f"“{name}”"


def equation(target: str, features: Sequence[str], weights: Iterable[float]) -> str:
    intercept, *slopes = weights
    terms = (
        f" {'−' if slope < 0 else '+'} {number(abs(slope), 6)} × {as_name(name)}"
        for slope, name in zip(slopes, features, strict=True)
    )
    return f"{as_name(target)} = {number(intercept, 6)}{''.join(terms)}"


def _short_exponent(text: str) -> str:
    return re.sub(r"e\+?(-?)0*", r"e\1", text) if "e" in text else text
