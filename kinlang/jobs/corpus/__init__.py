"""The Corpus Factory: gather web pages, and make a clean corpus of them."""

from importlib.util import find_spec

from kinlang.errors import KinlangError

EXTRA = ("httpx", "mwparserfromhell", "mwxml", "protego", "rensa", "trafilatura", "warcio")

if missing := [name for name in EXTRA if find_spec(name) is None]:
    raise KinlangError(
        f"building a corpus needs {', '.join(missing)}. In kinlang's folder, run: pip install '.[corpus]'"
    )
