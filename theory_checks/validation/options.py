"""The options that the validating functions share, checked against their annotations."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Annotated, Any

from pydantic import Field

from solvers.errors import checked_options
from theory_checks.validation.comparison import LEVEL, Criteria

BUDGET = 3_000_000

Size = Annotated[float, Field(ge=0)]
Seed = Annotated[int, Field(ge=0)]
Budget = Annotated[int, Field(ge=100, le=10**12)]
Length = Annotated[int, Field(ge=10, le=10**8)]
Tolerance = Size | tuple[Size, Size]


def checking[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Refuse keyword options that are unknown, or that their annotations do not allow."""
    positional = {n for n, p in signature(function).parameters.items() if p.kind != p.KEYWORD_ONLY}

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> R:
        named = {name: keywords.pop(name) for name in positional & keywords.keys()}
        return function(
            *arguments, **named, **checked_options(function, keywords, function.__name__)
        )

    return checked


def criteria(tolerance: Tolerance, problems: int = 1) -> Criteria:
    pair = tolerance if isinstance(tolerance, tuple) else (tolerance, tolerance)
    return Criteria(LEVEL / problems, pair)
