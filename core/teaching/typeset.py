"""Typeset formulas."""

from functools import lru_cache

from core.messages import InputError, shortened


@lru_cache(maxsize=256)
def typeset(latex: str) -> str:
    """A formula as SVG, in `currentColor`, for a font size of 16."""
    import ziamath  # slow to import, and only needed once a formula is shown

    ziamath.config.svg2 = False  # Qt cannot draw SVG 2's <symbol>
    try:
        return str(ziamath.Latex(latex, size=16, color="currentColor").svg())
    except Exception as error:  # ziamath and its parser raise a dozen unrelated classes
        raise InputError("The formula “{formula}” cannot be typeset.", formula=shortened(latex)) from error
