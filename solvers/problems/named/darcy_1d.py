"""Log permeability on the unit interval, from point values of the pressure."""

from functools import partial

from solvers.problems.darcy import darcy_target

TRUE_MODES, NOISE = 4, 0.01

build = partial(darcy_target, 1, TRUE_MODES, NOISE)
