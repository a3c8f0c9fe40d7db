"""RSGK Section 4.2: a Robin coefficient from a potential on the surface."""

from functools import partial

from solvers.problems.robin import robin_target
from solvers.setups import Robin

build = partial(robin_target, Robin(), 0.1)
