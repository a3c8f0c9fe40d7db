"""The public Hypothesis strategies for the papers' classes of functions."""

from theory_checks.studies.strategies import (
    Field,
    Pair,
    analytic,
    bounded,
    close_constants,
    constant,
    holder,
    pairs,
    sobolev,
)

__all__ = [
    "Field",
    "Pair",
    "analytic",
    "bounded",
    "close_constants",
    "constant",
    "holder",
    "pairs",
    "sobolev",
]
