"""The inverse Robin problems of RSGK Section 4: β = floor + e^θ from noisy surface values."""

from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from solvers.arrays import Array
from solvers.cache import cached
from solvers.errors import InputError
from solvers.posterior.pde import PDEModel
from solvers.posterior.target import Target
from solvers.priors.robin import Family, rescaling, robin_prior
from solvers.problems import assembled, synthetic
from solvers.problems.slab import Slab, reduced, surface_unknowns
from solvers.problems.synthetic import Data, Noise, Seed, Solver
from solvers.setups import Robin

TRUTH = np.array([-0.6, 0.7, 2.0, 0.1, -0.08])
DATA_MESH = Robin.mesh

Cells = Annotated[int, Field(ge=2, le=synthetic.MAX_CELLS)]
Positive = Annotated[float, Field(gt=0)]
Load = float | str | tuple[float | str, float | str] | None


def robin_target(
    base: Robin,
    default_noise: float,
    *,
    mesh: Annotated[tuple[Cells, Cells], Field(description="cells along and across")] = DATA_MESH,
    modes: Annotated[int, Field(ge=0, le=5000, description="dim = 2·modes + 1")] = 2,
    prior: Family = "squared-exponential",
    smoothness: Annotated[Positive, Field(description="the prior's α or r")] = 1.0,
    rescale: Annotated[bool, Field(description="shrink the prior by RSGK's κ_N")] = False,
    floor: Annotated[float, Field(ge=0, description="m_β")] = 0.0,
    length: Positive = Robin.length,
    height: Positive = Robin.height,
    h: Annotated[Load, Field(description="surface flux or stress: formulas in x")] = None,
    f: Annotated[Load, Field(description="source or body force: formulas in x and y")] = None,
    n_obs: Annotated[int, Field(ge=1, le=synthetic.MAX_OBSERVATIONS)] = 100,
    points: Annotated[Any, Field(description="positions on the surface; overrides n_obs")] = None,
    noise: Noise = None,
    seed: Seed = 0,
    data: Data = None,
    solver: Solver = "fast",
) -> Target:
    options = dict(locals())
    loads = {name: _formula(base, name, load) for name, load in (("h", h), ("f", f))}
    setup = base.but(mesh=mesh, length=length, height=height, **loads)
    assembled.require_room(setup)
    if points is None:
        points = synthetic.stream(seed, "points").uniform(0, length, n_obs)
    points = synthetic.points_inside(points, (length,))[:, 0]

    def signal() -> Array:
        reference = setup.but(mesh=DATA_MESH)
        return Slab(reference).at(points) @ _true_surface(reference, floor)

    shape, noise = (len(points), setup.components), default_noise if noise is None else noise
    y, noise = synthetic.observed(data, noise, shape, signal, seed)
    series = robin_prior(prior, smoothness, modes, length)
    if rescale:
        series = series.scaled(rescaling(prior, smoothness, max(len(points), 3)))
    if solver == "firedrake":
        basis = series.at(assembled.system(setup).points[:, 0])
        seen = assembled.evaluation(setup, np.column_stack([points, np.full_like(points, height)]))
        model, readout = PDEModel(assembled.Direct(setup), basis, seen, floor=floor), None
    else:
        slab = Slab(setup)
        fast = reduced(setup, prior, smoothness, modes, floor) if solver == "fast" else None
        model, readout = slab.model(series, floor, fast), slab.at(points) @ slab.condensed.basis
    ratio = 3 / 8 if setup.stokes else 1 / 2  # RSGK's two Stokes levels: 150×30 and 400×80
    options["mesh"] = tuple(max(int(ratio * cells), 2) for cells in mesh)
    return Target(
        model,
        np.zeros(series.dim),
        series.std,
        y,
        noise,
        readout,
        points,
        truth=synthetic.resized(TRUTH, series.dim) if data is None else None,
        coarsen=partial(robin_target, **options),
    )


def _formula(base: Robin, name: str, load: Load) -> object:
    if load is None:
        return getattr(base, name)
    if isinstance(load, tuple) != base.stokes:
        wanted = "a pair of numbers or formulas" if base.stokes else "one number or formula"
        raise InputError(f"{name} must be {wanted}, not {load!r}")
    return tuple(map(str, load)) if isinstance(load, tuple) else str(load)


@cached
def _true_surface(setup: Robin, floor: float) -> Array:
    whole = assembled.Direct(setup) if setup.stokes else assembled.operator(setup)
    theta = robin_prior("matern", 1, 2, setup.length).at(whole.system.points[:, 0])(TRUTH[None])
    return whole.solve(floor + np.exp(theta))[0, surface_unknowns(setup)]
