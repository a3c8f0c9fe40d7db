"""$TeX$ inside labels. What is not plainly mathematics is left as the text that it is."""

import re
from functools import cache

FORMULA = re.compile(r"\$\$(.+?)\$\$|\$(?!\s)([^$]+?)(?<!\s)\$(?!\d)", re.DOTALL)

# The commands that both Matplotlib and LaTeX (with amsmath and amssymb) know, besides symbols.
COMMANDS = """
    frac sqrt hat bar tilde dot ddot vec overline widehat widetilde left right text operatorname
    mathrm mathbf mathit mathcal mathbb quad qquad sin cos tan sinh cosh tanh coth exp log ln lim
    max min sup inf det dim arg
"""
SPELLINGS = (
    (r"\\[td]frac", r"\\frac"),
    (r"\\([lg]e|ne)(?![a-zA-Z])", r"\\\1q"),
    (r"\\[lr]Vert ?", r"\\|"),
    (r"\\[lr]vert ?", "|"),
    (r"\\frac ?(\w) ?(\w)", r"\\frac{\1}{\2}"),
    (r"\\(math[a-z]+|sqrt) +(\w|\\[a-zA-Z]+)", r"\\\1{\2}"),
)


def pieces(text: str) -> list[tuple[str, bool]]:
    """The text in order, each piece with whether it is a formula (given without its dollars)."""
    found, position = [], 0
    for match in FORMULA.finditer(text):
        if formula := _checked(match[1] or match[2]):
            found += [(text[position : match.start()], False), (formula, True)]
            position = match.end()
    return [*found, (text[position:], False)]


def printed_length(text: str) -> int:
    """About how many characters wide the text is once typeset."""
    return len(
        re.sub(
            r"\\(math[a-z]+|text|frac)|[\\${}^_]",
            "",
            re.sub(r"\\(?!math|text|frac)[a-zA-Z]+", "x", text),
        )
    )


@cache
def _checked(formula: str) -> str | None:
    from matplotlib._mathtext_data import tex2uni
    from matplotlib.mathtext import MathTextParser

    for pattern, spelling in SPELLINGS:
        formula = re.sub(pattern, spelling, " ".join(formula.split()))
    unknown = set(re.findall(r"\\([a-zA-Z]+)", formula)) - {*tex2uni, *COMMANDS.split()}
    if unknown or re.search(r"[%#&]|\^\^|\\\\", formula):
        return None
    try:
        MathTextParser("path").parse(f"${formula}$")
    except (ValueError, RecursionError):
        return None
    return formula
