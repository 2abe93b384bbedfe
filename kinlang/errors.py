"""The one error that users are meant to see, and the one logger. Neither shows a URL's secrets."""

import logging
import re
from collections.abc import Sequence
from typing import Any, get_args

Problems = list[tuple[int, str]]  # each a line and a cause

MOST_PROBLEMS_SHOWN = 200
# A password may hold a slash or an at sign, as AWS's secret keys do.
_LOGIN = re.compile(r"://(?:[^\s/:@]*:(?!\d+/)[^\s@]*|[^\s/@]+)@(?:[^\s/@]*@)*")
_QUERY = re.compile(r"(://[^\s?]*)\?[^\s='\"]*=[^\s'\"]*?(?=[:,.)]?(?:[\s'\"]|$))")


class KinlangError(ValueError):
    """Bad input or options. The command line prints the message without a traceback."""

    def __init__(self, message: str) -> None:
        super().__init__(redact(message))


class NothingToScore(KinlangError):
    """There are no gold labels. A report does without them."""


def without_login(text: str) -> str:
    return _LOGIN.sub("://", text)


def redact(text: str) -> str:
    """Hide the login and the query of every URL, since either may hold a credential."""
    return _QUERY.sub(r"\1?...", without_login(text))


def _redact_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact(record.getMessage()), None
    return True


log = logging.getLogger("kinlang")
log.addFilter(_redact_record)


def raise_problems(source: str, problems: Sequence[tuple[int, str]]) -> None:
    """Raise one error that lists every (line, cause) of a file, if there are any."""
    if not problems:
        return
    lines = [f"{source}, line {line}: {cause}" for line, cause in sorted(problems)]
    if (hidden := len(lines) - MOST_PROBLEMS_SHOWN) > 0:
        lines[MOST_PROBLEMS_SHOWN:] = [f"... and {hidden:,} more"]
    raise KinlangError("\n".join(lines))


def check_choice(option: str, value: object, choices: Any) -> None:
    """`choices` is a Literal type."""
    if value not in get_args(choices):
        raise KinlangError(f"--{option} must be one of {', '.join(get_args(choices))}, not {value!r}")


def some_of(items: Sequence[object], most: int = 10) -> str:
    """A list for a message: `a, b, c and 12 more`."""
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
