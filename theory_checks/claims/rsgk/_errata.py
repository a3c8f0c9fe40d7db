"""How an erratum is declared: the printed form must fail, and the corrected form must hold."""

from collections.abc import Callable, Iterator, Sequence

from theory_checks.evidence.claim import Claim, Trial, claim
from theory_checks.evidence.values import Values


def erratum(
    name: str, title: str, where: str, *, printed: str, finding: str, covers: Sequence[str]
) -> Callable[[Trial], Claim]:
    declared = {
        "source": f"RSGK, {where}",
        "statement": f"As printed: {printed}",
        "tested": finding,
    }
    return claim(f"rsgk-erratum-{name}", title, covers=covers, **declared)


def printed_and_corrected(printed: Values, corrected: Values) -> Iterator[Values]:
    yield printed.but(title=f"As printed: {printed.title}", role="erratum", refuted=True)
    yield corrected.but(title=f"Corrected: {corrected.title}", role="erratum")
