"""The compiled solvers, on random systems that no mesh has made, against SciPy."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator, SeedSequence, default_rng
from scipy import sparse
from scipy.sparse.linalg import splu

from theory_checks.claims.kit import claim, identity
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_solvers.arrays import Array
from theory_solvers.operators.exact import SparseOperator
from theory_solvers.operators.responses import Responses
from theory_solvers.operators.system import System

PLANE, SPACE = (23, 17), (16, 15, 14)  # nodes; the second has enough for conjugate gradients
SAMPLES, LOADS, OUTPUTS = 11, 6, 5  # none fills its last group of lanes or of four
EXACT = 1e-10


def network(shape: tuple[int, ...], rng: Generator) -> System:
    """Resistors on the edges of a grid, with a leak at each node and given values on one face."""
    size = int(np.prod(shape))
    index, unit = np.arange(size).reshape(shape), sparse.eye_array(size, format="csr")
    ends = [np.moveaxis(index, axis, 0) for axis in range(len(shape))]
    operand = sparse.vstack([unit[e[1:].ravel()] - unit[e[:-1].ravel()] for e in ends], "csr")
    nodes = np.indices(shape).reshape(len(shape), -1).T
    held, edges = nodes[:, 0] == 0, operand.shape[0]
    return System(
        fixed=sparse.diags_array(rng.uniform(0, 0.1, size), format="csr"),
        operand=operand,
        weights=rng.uniform(0.5, 2, edges),
        points=np.zeros((edges, len(shape))),
        load=_scattered(LOADS, size, rng),
        lift=held * rng.standard_normal(size),
        free=np.flatnonzero(~held),
        nodes=nodes,
        primary=size,
    )


def _scattered(rows: int, size: int, rng: Generator) -> Array:
    """Each row touches three nodes, so that most fronts are skipped."""
    matrix = np.zeros((rows, size))
    for row in matrix:
        row[rng.choice(size, 3)] = rng.standard_normal(3)
    return matrix


def by_scipy(system: System, c: Array) -> Array:
    """The solutions (loads, size) for one coefficient. A gauge gets a Lagrange multiplier."""
    g, free, loads = system.operand, system.free, np.atleast_2d(system.load)
    matrix = system.fixed + g.T @ sparse.diags_array(system.weights * c) @ g
    inner, right = matrix[free][:, free], (loads - matrix @ system.lift)[:, free]
    if system.gauge is not None:
        mean = sparse.csr_array(system.gauge[None])
        inner = sparse.block_array([[inner, mean.T], [mean, None]])
        right = np.pad(right, ((0, 0), (0, 1)))
    u = np.tile(system.lift, (len(loads), 1))
    u[:, free] = splu(inner.tocsc(), "MMD_AT_PLUS_A").solve(right.T).T[:, : len(free)]
    return u


@claim(
    "solver-linear-algebra",
    "The compiled solvers agree with SciPy on random systems",
    source="solver",
    statement=r"For $(A_0 + G^T\mathrm{diag}(wc)G)u = b$, the batched factorisation and conjugate "
    "gradients are exact, with given values, with several loads, and in a gauge.",
    tested="On networks of random resistors, in batches and one at a time. Conjugate gradients "
    "must get there without their fallback. The control swaps two samples.",
    assembles=False,
)
def linear_algebra(seed: SeedSequence) -> Iterator[Evidence]:
    rng = default_rng(seed)
    held = network(PLANE, rng)
    grounded, shares = replace(held, lift=0 * held.lift), rng.random(held.size)
    floating = replace(
        grounded, fixed=0 * held.fixed, free=np.arange(held.size), gauge=shares / shares.sum()
    )
    c = np.exp(rng.standard_normal((SAMPLES, len(held.weights))))
    output = _scattered(OUTPUTS, held.size, rng)
    for name, system in {"Given values": held, "Grounded": grounded, "Floating": floating}.items():
        operator, exact = SparseOperator(system), np.array([by_scipy(system, one) for one in c])
        first_load = SparseOperator(replace(system, load=system.load[0]))
        yield identity(f"{name}: several loads", operator.solve(c), exact, EXACT)
        yield identity(f"{name}: one sample", operator.solve(c[:1]), exact[:1], EXACT)
        yield identity(f"{name}: one load", first_load.solve(c), exact[:, 0], EXACT)
        if Responses.serves(operator):
            seen = Responses(operator, sparse.csr_array(output))(c)
            yield identity(
                f"{name}: observed", seen, (exact @ output.T).reshape(SAMPLES, -1), EXACT
            )
    yield identity("Two samples swapped", operator.solve(c[1::-1]), exact[:2], role="control")
    yield from _products(held, c, rng)
    yield _definiteness(held, floating)
    yield from _iterated(network(SPACE, rng), rng)


def _products(system: System, c: Array, rng: Generator) -> Iterator[Evidence]:
    """With the edges taken in pairs, as the two components of a gradient."""
    points = len(system.weights) // 2
    g, w, c = system.operand[: 2 * points], system.weights[:points], c[:, :points]
    paired = replace(system, operand=g, weights=w)
    z, u = rng.standard_normal((2, len(c), system.size))
    gz, gu = ((g @ one.T).T.reshape(len(c), points, 2) for one in (z, u))
    flux = ((w * c)[..., None] * gu).reshape(len(c), -1)
    yield identity("Gᵀ diag(wc) G u", paired.action(c, u), flux @ g, EXACT)
    yield identity("Its derivative", paired.density(z, u), w * np.vecdot(gz, gu), EXACT)
    yield identity("|Gu|", paired.magnitude(u), np.linalg.norm(gu, axis=2), EXACT)


def _definiteness(held: System, floating: System) -> Values:
    systems = {
        "held": held,
        "held, in other units": replace(held, fixed=1e-20 * held.fixed, weights=1e9 * held.weights),
        "floating, without its gauge": replace(floating, gauge=None),
        "with a negative leak": replace(held, fixed=-held.fixed),
    }
    found = [float(SparseOperator(system).is_definite()) for system in systems.values()]
    wanted = [1, 1, 0, 0]
    return Values.close("Which systems are positive definite", list(systems), found, wanted, 0)


def _iterated(system: System, rng: Generator) -> Iterator[Evidence]:
    operator = SparseOperator(replace(system, load=system.load[:2]))
    c = np.exp(rng.standard_normal((2, len(system.weights))))
    exact = np.array([by_scipy(operator.system, one) for one in c])
    yield identity("Conjugate gradients", operator.solve(c), exact, EXACT)
    factorised = "fallback" in vars(operator.solver) or not hasattr(
        type(operator.solver), "fallback"
    )
    yield Values.inside("They needed no factorisation", "factorisations", float(factorised), 0, 0)
