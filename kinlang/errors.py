"""The one error that users are meant to see."""

from collections.abc import Sequence

MOST_PROBLEMS_SHOWN = 200


class KinlangError(ValueError):
    """Bad input or options. The command line prints the message without a traceback."""


def raise_problems(source: str, problems: Sequence[tuple[int, str]]) -> None:
    """Raise one error that lists every (line, cause) of a file, if there are any."""
    if not problems:
        return
    lines = [f"{source}, line {line}: {cause}" for line, cause in sorted(problems)]
    if (hidden := len(lines) - MOST_PROBLEMS_SHOWN) > 0:
        lines[MOST_PROBLEMS_SHOWN:] = [f"... and {hidden:,} more"]
    raise KinlangError("\n".join(lines))


def some_of(items: Sequence[object], most: int = 10) -> str:
    """A list for a message: `a, b, c and 12 more`."""
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
