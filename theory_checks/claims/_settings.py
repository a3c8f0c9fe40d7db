"""The types of the settings that claims share."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

Dimensions = Annotated[
    tuple[Literal[1, 2, 3], ...],
    BeforeValidator(lambda value: (value,) if isinstance(value, int) else value),
    Field(min_length=1, description="one dimension, or several"),
]
Mesh = Annotated[
    int, Field(ge=8, le=256, description="cells a side in d = 2; other dimensions follow")
]
Smoothness = Annotated[float, Field(gt=0, le=4, description="the prior is N(0, (−Δ)^−s)")]
Radius = Annotated[float, Field(ge=0.5, le=6, description="M, the bound on sup|u|")]
Examples = Annotated[int, Field(ge=5, le=100_000, description="tried by Hypothesis for each bound")]
Samples = Annotated[int, Field(ge=48, le=10**7, description="Monte Carlo draws")]
