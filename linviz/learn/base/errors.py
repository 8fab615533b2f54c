"""The error that linviz raises for a user's mistake or a bad file."""

import math
from collections.abc import Collection
from numbers import Integral, Real


class LinvizError(Exception):
    """A problem that the user can mend. Its text is a complete message for them."""


def require_number(name: str, value: object, low: float, high: float, whole: bool = False) -> None:
    """Refuse a setting that is not a number from `low` to `high`."""
    kind = Integral if whole else Real
    if not isinstance(value, kind) or not low <= value <= high:  # type: ignore[operator]
        shown = repr(value) if isinstance(value, str) else value
        noun = "a whole number" if whole else "a number"
        top = f"{high:,.0f}" if whole else f"{high:g}"
        span = f"from {low:g} to {top}" if math.isfinite(high) else f"of at least {low:g}"
        raise LinvizError(f"{name} must be {noun} {span}, not {shown}.")


def require_flag(name: str, value: object) -> None:
    if value not in (True, False):
        raise LinvizError(f"{name} must be true or false, not {value!r}.")


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a setting that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise LinvizError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
