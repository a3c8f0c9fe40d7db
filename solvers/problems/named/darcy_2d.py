"""Log permeability on the unit square, from point values of the pressure."""

from functools import partial

from solvers.problems.darcy import darcy_target

TRUE_MODES, NOISE = 2, 0.005

build = partial(darcy_target, 2, TRUE_MODES, NOISE)
