"""RSGK Section 4.3: basal drag from the surface velocity of Stokes flow."""

from functools import partial

from solvers.problems.robin import robin_target
from solvers.setups import STOKES

build = partial(robin_target, STOKES, 0.5)
