"""A scikit-fem Darcy solver, wrapped for the oracle. It needs no Firedrake.

theory-checks run --solver examples/skfem_solver.py:solve --equation darcy --order 2
"""

import numpy as np
import skfem
from skfem.helpers import dot, grad


def at(function, x):
    """A function of points (m, 2), at scikit-fem's quadrature points (2, cells, k)."""
    return function(x.reshape(2, -1).T).reshape(x.shape[1:])


def solve(problem, n, points):
    grid = np.linspace(0, 1, n + 1)
    basis = skfem.Basis(skfem.MeshTri.init_tensor(grid, grid), skfem.ElementTriP1())
    x = np.array(basis.global_coordinates())
    a, f = np.exp(at(problem.u, x)), at(problem.f, x)
    matrix = skfem.BilinearForm(lambda p, v, _: a * dot(grad(p), grad(v))).assemble(basis)
    load = skfem.LinearForm(lambda v, _: f * v).assemble(basis)
    boundary = problem.phi(basis.doflocs.T)
    p = skfem.solve(*skfem.condense(matrix, load, x=boundary, D=basis.get_dofs()))
    return basis.probes(points.T) @ p
