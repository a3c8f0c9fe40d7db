"""Why Lemma 2.4 is so weak: the Jacobian L² → L² has singular values σ_j ≈ 2w̄ e^(−πjH)/(πj).

The Jacobian is −S(A + β)⁻¹e^θu. The first two factors set the decay, and Szegő's theorem gives the
constant w̄ = exp ∫ln(e^θu), over the bottom.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from theory_checks.claims.kit import claim
from theory_checks.claims.kit.settings import SlabMesh, ThinHeight
from theory_checks.claims.models.robin_forward import Forward, section_4_truth
from theory_checks.evidence.rate import Rate
from theory_checks.evidence.results import Evidence
from theory_checks.evidence.values import Values
from theory_solvers.arrays import Array
from theory_solvers.priors.series import DenseBasis
from theory_solvers.setups import Robin
from theory_solvers.target.pde import PDEModel


@claim(
    "rsgk-singular-values",
    "The inverse Robin problem is severely ill-posed",
    source="RSGK Section 1, behind Lemma 2.4",
    statement="Recovering the coefficient involves a Cauchy problem, which is severely ill-posed.",
    tested=r"The Jacobian's singular values fall exponentially: $\sigma_j \approx 2\bar w e^{-\pi "
    r"jH}/(\pi j)$, where $\bar w$ is the geometric mean of $e^\theta u$ on the bottom.",
    covers=["RSGK Lemma 2.4(i)"],
    paper={"mesh": (200, 40)},
    # The last singular vector has 5/H half-waves, and falls by e^5π across the slab.
    needs={
        "four cells to a half-wave, and to a fall by e^π": lambda mesh, height: (
            mesh[0] * height >= 20 and mesh[1] >= 20
        )
    },
)
def singular_values(
    *,
    mesh: SlabMesh = (100, 20),
    height: ThinHeight = 0.2,
) -> Iterator[Evidence]:
    def decay(title: str, forward: Forward, on_top: bool = True) -> tuple[Rate, Array]:
        """The slope of ln(jσ_j) for 2 ≤ jH ≤ 5, where σ_j/σ₁ stays above 1e-10, and σ_j/formula."""
        h = forward.setup.height
        j = np.arange(round(2 / h), round(5 / h) + 1)
        sigma, mean = _spectrum(forward, on_top)
        y = j * np.pad(sigma, (0, j[-1]))[j - 1]
        rate = Rate.through(j, y, title, "$j$", r"$j\sigma_j$", law="exponential")
        return rate, y * np.pi * np.exp(np.pi * j * h) / (2 * mean)

    def at(height: float) -> Forward:
        return Forward(Robin(mesh=mesh, height=height, degree=2))

    slope, title = -np.pi * height, "The singular values fall exponentially"
    rate, shares = decay(title, at(height))
    yield rate.at_most(slope / 2, our_threshold=True, note="Held to half of the predicted slope.")
    yield rate.near(slope, -0.03 * slope, predicted_y=rate.y / shares)
    labels = ["at the window's middle", "at its end"]
    found = shares[[len(shares) // 2, -1]]
    yield Values.close(r"$\sigma_j$ over the formula", labels, found, 1, 0.1)
    thicker = decay("", at(1.5 * height))[0].slope
    title = "A slab half as thick again"
    yield Values.close(title, "slope", thicker, 1.5 * slope, -0.03 * 1.5 * slope)
    control = decay("Observed on the bottom itself, the decay is algebraic", at(height), False)[0]
    yield control.at_most(slope / 2, role="control", our_threshold=True)


def _spectrum(forward: Forward, on_top: bool) -> tuple[Array, float]:
    """The singular values at the truth of Section 4, and w̄."""
    slab, small = forward.slab, forward.slab.condensed
    system, beta = small.operator.system, forward.beta(section_4_truth)
    root = np.sqrt(system.weights)
    top = np.linalg.qr(slab.l2 @ small.basis, "r") @ small.output
    model = PDEModel(small.operator, DenseBasis(np.diag(1 / root)), top)
    if not on_top:
        model = replace(model, output=np.linalg.qr(root[:, None] * system.operand.toarray(), "r"))
    jacobian = model.jacobian(np.log(beta) * root)[0]
    drag = beta[0] * system.magnitude(small.operator.solve(beta))[0]
    return np.linalg.svd(jacobian, compute_uv=False), float(np.exp(system.weights @ np.log(drag)))
