"""The settings that the RSGK claims share, with their limits."""

from typing import Annotated

from pydantic import Field

# The paper often says only that some positive exponent exists. A slope must pass this to count.
SOME = 0.05
# Standard errors allowed to a Monte Carlo mean, whose standard error is known exactly.
SIGMAS = 5.0

Mesh = Annotated[
    tuple[Annotated[int, Field(ge=8, le=1600)], Annotated[int, Field(ge=2, le=400)]],
    Field(description="cells along and across the slab"),
]
Height = Annotated[float, Field(ge=0.05, le=0.5, description="thickness H of the slab")]
ThinHeight = Annotated[Height, Field(ge=0.1, le=0.3)]  # where a mesh resolves the bed's effect
Floor = Annotated[float, Field(ge=0.01, le=10, description="m, in β = m + exp θ")]
Radius = Annotated[float, Field(ge=1, le=5, description="M, the radius of the class of θ")]
Examples = Annotated[int, Field(ge=20, le=100_000, description="inputs that a search generates")]
Samples = Annotated[int, Field(ge=100, le=200_000, description="draws from the prior")]
Alpha = Annotated[float, Field(gt=0.5, le=4, description="smoothness α of the Matérn prior")]
Decay = Annotated[float, Field(ge=0.1, le=4, description="r of the squared exponential prior")]

IN_H1 = {"α > 3/2, so that draws lie in H¹": lambda alpha: alpha > 1.5}
