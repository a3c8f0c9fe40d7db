"""scikit-fem solvers of both Robin problems, wrapped for the oracle.

theory-checks run --solver examples/skfem_robin.py:laplace --equation robin-laplace
theory-checks run --solver examples/skfem_robin.py:stokes --equation robin-stokes --order 3
"""

import numpy as np
import skfem
from skfem.helpers import ddot, div, grad, inner
from skfem.models import laplace as stiffness


def at(function, x):
    values = function(np.reshape(x, (2, -1)).T)
    return values.T.reshape(values.shape[1:] + x.shape[1:])


def robin_terms(problem, n, element):
    """The basis, the matrix of the Robin term, and the load."""
    x, y = np.linspace(0, problem.length, n + 1), np.linspace(0, problem.height, max(n // 5, 1) + 1)
    basis = skfem.Basis(skfem.MeshTri.init_tensor(x, y).with_defaults(), element)
    drag = skfem.BilinearForm(lambda u, v, w: at(problem.beta, w.x) * inner(u, v))
    load = skfem.LinearForm(lambda v, w: inner(at(problem.h, w.x), v)).assemble(
        basis.boundary("top")
    )
    load += skfem.LinearForm(lambda v, w: inner(at(problem.f, w.x), v)).assemble(basis)
    return basis, drag.assemble(basis.boundary("bottom")), load


def laplace(problem, n, points):
    basis, drag, load = robin_terms(problem, n, skfem.ElementTriP1())
    system = skfem.condense(
        stiffness.assemble(basis) + drag, load, D=basis.get_dofs(["left", "right"])
    )
    return basis.probes(points.T) @ skfem.solve(*system)


def stokes(problem, n, points):
    basis, drag, load = robin_terms(problem, n, skfem.ElementVector(skfem.ElementTriP2()))
    pressures = basis.with_element(skfem.ElementTriP1())
    a = skfem.BilinearForm(lambda u, v, _: ddot(grad(u), grad(v))).assemble(basis) + drag
    b = skfem.BilinearForm(lambda u, q, _: -div(u) * q).assemble(basis, pressures)
    u = skfem.solve(skfem.bmat([[a, b.T], [b, None]], "csr"), np.r_[load, pressures.zeros()])
    return np.column_stack([own.probes(points.T) @ part for part, own in basis.split(u[: basis.N])])
