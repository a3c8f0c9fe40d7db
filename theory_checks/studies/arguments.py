"""The arguments that the public studies share, which `checked` holds to their types."""

from collections.abc import Sequence
from typing import Annotated

from numpy.random import SeedSequence
from pydantic import Field, NonNegativeInt

Seed = Annotated[NonNegativeInt | SeedSequence, Field()]
Count = Annotated[int, Field(ge=2, le=10**9)]
Terms = Annotated[Sequence[int] | None, Field()]
