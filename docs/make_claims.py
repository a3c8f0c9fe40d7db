"""Write claims.md from the registry:  ./pixiw run python docs/make_claims.py"""

import re
from pathlib import Path

from theory_checks.runner.registry import catalogue

HEAD = """# The claims

Generated from the registry by `docs/make_claims.py`. DS is Dashti and Stuart, *Uncertainty
quantification and weak approximation of an elliptic inverse problem*. RSGK is Rasmussen, Seizilles,
Girolami and Kazlauskaite, *The Bayesian approach to inverse Robin problems*.

## What a numerical check can establish

A check can refute a stated constant or exponent, by one counterexample that the direct solver
confirms. It can show that a rate holds over a range of levels, on a given domain and with given
data. It cannot prove a theorem: it sees finitely many coefficients, levels and meshes. Nor can it
refute "there exist C and σ", since finitely many samples always fit some pair.

So each claim also puts a sharper statement on trial, one that could easily be wrong. Where a result
cannot be checked, **Tested** says why, and what stands in for it. The sharper statements and the
errata are model-derived, and have not been refereed.

## The papers' numbered results

| result | claims |
|---|---|
"""


def place(result: str) -> list[object]:
    return [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", result)]


def page() -> str:
    claims, lines = catalogue().values(), []
    for result in sorted({result for claim in claims for result in claim.covers}, key=place):
        links = (f"[{claim.id}](#{claim.id})" for claim in claims if result in claim.covers)
        lines.append(f"| {result} | {', '.join(links)} |")
    for heading, prefix, errata in (
        ("DS", "ds-", False),
        ("RSGK", "rsgk-", False),
        ("Errata", "", True),
        ("The solvers", "solver-", False),
    ):
        lines += ["", f"## {heading}"]
        for claim in claims:
            if claim.id.startswith(prefix) and ("-erratum-" in claim.id) == errata:
                lines += ["", f"### {claim.id}", "", f"**{claim.title}** ({claim.source})."]
                lines += [claim.statement, "", f"**Tested.** {claim.tested}"]
                if claim.equation:
                    lines += ["", f"Runs on a user's `{claim.equation}` solver too."]
    return HEAD + "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("claims.md").write_text(page(), encoding="utf-8")
