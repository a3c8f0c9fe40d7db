"""Assemble the shipped arrays again: python -m solvers.problems.ship"""

from solvers.problems import shipped
from solvers.problems.assembled import equation
from solvers.setups import Darcy

if __name__ == "__main__":
    for setup in shipped.FILES:
        live = equation(setup)
        points = shipped.default_points(setup.d) if isinstance(setup, Darcy) else None
        shipped.write(setup, live.system, None if points is None else live.evaluation(points))
