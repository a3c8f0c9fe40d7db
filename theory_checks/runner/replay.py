"""The command line that was typed, for a report to show."""

import shlex
import sys


def replay(command: str) -> str:
    """Empty if the command was called from Python."""
    return shlex.join(["theory-checks", *sys.argv[1:]]) if sys.argv[1:2] == [command] else ""
