"""A certified reduced basis for a condensed system, which falls back to the exact solve.

With M = GᵀWG and A₁ = A₀ + M, A(c) ≥ α·A₁ for α = min(1, μ + (1 − μ)·min c), where μ is the
least eigenvalue of A₀ against A₁. So a residual r puts the surface values within
‖output·A₁^−½‖·‖A₁^−½‖·|r|/α of the exact ones. Each sample must pass that test.
"""

import numpy as np
from scipy import linalg, sparse

from solvers.arrays import Array
from solvers.operators.cholesky import Cholesky, Inverse
from solvers.operators.condensed import Condensed
from solvers.operators.exact import Operator

TOLERANCE = 3e-9  # certified relative 2-norm error of the surface values
MAX_BASIS = 160


class ReducedOperator(Operator):
    """Galerkin projection on `basis`. The coefficient is interpolated from its values at a few
    points, by `interpolation`; the residual uses all of it, so the test covers that as well."""

    chunk = 64

    def __init__(
        self, condensed: Condensed, basis: Array, interpolation: tuple[Array, Array], gain: float, least: float
    ) -> None:
        self.exact, self.system = condensed.operator, condensed.operator.system
        self.gain, self.least = gain, least
        self.basis, self.stiff = basis, basis @ self.system.fixed  # (r, size) each
        self.load = basis @ self.system.load
        self.output, self.offset = basis @ condensed.output.T, condensed.offset
        self.samples, cardinal = interpolation
        r = len(basis)
        i, j = np.triu_indices(r)
        shapes = (self.system.operand @ basis.T).reshape(len(self.system.weights), -1, r)
        products = (shapes.swapaxes(1, 2) @ shapes)[:, i, j]
        self.assembly = (cardinal * self.system.weights) @ products
        identity = sparse.eye_array(len(i), format="csr")
        self.cholesky = Cholesky(i, j, (self.stiff @ basis.T)[i, j], identity, np.arange(r), r)

    def attempt(self, c: Array) -> tuple[Array, Inverse, Array]:
        """The reduced solutions, their inverses in the basis, and their relative error bounds."""
        small = self.cholesky.factorise(c.take(self.samples, axis=1) @ self.assembly)
        a = small(self.load[None].repeat(len(c), axis=0))
        u, surface = a @ self.basis, a @ self.output + self.offset
        residual = self.system.action(c, u)
        residual += a @ self.stiff
        residual -= self.system.load
        alpha = self.least + (1 - self.least) * c.min(axis=1, initial=1.0)
        ratio = np.vecdot(residual, residual) / np.vecdot(surface, surface)
        return u, small, self.gain * np.sqrt(ratio) / np.maximum(alpha, 1e-30)

    def solve_and_keep(self, c: Array) -> tuple[Array, Inverse]:
        u, small, bound = self.attempt(c)
        rejected = (~(bound <= TOLERANCE)).nonzero()[0]
        if len(rejected):
            u[rejected] = self.exact.solve(c[rejected])
        kept: dict[int, Inverse] = {}  # exact factors are large: made only if derivatives need them

        def inverse(right: Array) -> Array:
            result = small(right @ self.basis.T) @ self.basis
            for row in rejected:
                if row not in kept:
                    kept[row] = self.exact.factorise(c[row, None])
                result[row] = kept[row](right[row, None])[0]
            return result

        return u, inverse


def reduce(condensed: Condensed, training: Array) -> Operator:
    """A reduced operator for coefficients like `training`, or the exact one if no small basis fits."""
    exact, system = condensed.operator, condensed.operator.system
    limit = min(MAX_BASIS, system.size * 2 // 3)
    _, singular, modes = linalg.svd(training / training.max(axis=1)[:, None], full_matrices=False)
    modes = modes[singular > 3e-15 * singular[0]]
    if len(modes) > 2 * MAX_BASIS or limit < 16:
        return exact
    samples = linalg.qr(modes, mode="r", pivoting=True)[1][: len(modes)]
    interpolation = samples, linalg.solve(modes[:, samples], modes)
    a1 = system.fixed + system.varying(np.ones(len(system.weights))).toarray()
    root = linalg.solve_triangular(linalg.cholesky(a1, lower=True), np.eye(system.size), lower=True)
    smallest = [0, 0]
    least = linalg.eigvalsh(root @ system.fixed @ root.T, subset_by_index=smallest)[0]
    gain = linalg.norm(condensed.output @ root.T, 2)
    gain /= np.sqrt(linalg.eigvalsh(a1, subset_by_index=smallest)[0])

    # Greedy: solve exactly where the bound is worst, until nearly every draw is certified.
    snapshots, worst = np.empty((0, system.size)), np.arange(8)
    while len(snapshots) < limit:
        snapshots = np.vstack([snapshots, exact.solve(training[worst])])
        basis = np.ascontiguousarray(np.linalg.qr(snapshots.T)[0].T)
        reduced = ReducedOperator(condensed, basis, interpolation, gain, least)
        bound = np.nan_to_num(reduced.attempt(training)[2], nan=np.inf)
        if np.mean(bound <= TOLERANCE) >= 0.99:
            return reduced
        worst = np.argsort(-bound)[: 40 : 10]
    return exact
