"""A document is described by the attributes of its `<doc>` line, such as `id="7" url="..."`."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any

_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_NEWDOC = re.compile(rb"^# ?newdoc\b(?: +id *= *(.*))?.*\n(?:# newdoc_attributes = (.*)\n)?", re.MULTILINE)
DOC_LINE = re.compile(rb"^(?:\xef\xbb\xbf)?<(?:doc\b *([^\n]*?) *|/doc)>\r?$", re.MULTILINE)


def find_newdocs(text: Any) -> Iterator[re.Match[bytes]]:
    """The comments that open a document in CoNLL-U. Seeking the word first is many times faster."""
    for word in re.finditer(rb"newdoc", text):
        starts = (word.start() - 1, word.start() - 2)
        yield from filter(None, (_NEWDOC.match(text, start) for start in starts if start >= 0))


def as_document(source: str, paragraphs: Iterable[str]) -> str:
    """A space keeps a paragraph that looks like markup from being read as it."""
    lines = (f" {text}\n" if text.startswith(("<", "\ufeff")) else f"{text}\n" for text in paragraphs)
    return "".join([f"<doc {attributes_for(source)}>\n", *lines, "</doc>\n"])


def attributes_for(name: str) -> str:
    return f'id="{html.escape(" ".join(name.split()))}"' if name else ""


def name_in(attributes: str) -> str:
    """The `id`, or else the first attribute."""
    values = {name: "".join(value) for name, *value in _ATTRIBUTE.findall(attributes)}
    return " ".join(html.unescape(values.get("id", next(iter(values.values()), ""))).split())


def newdoc_comment(attributes: str) -> str:
    name = name_in(attributes)
    rest = "" if attributes == attributes_for(name) else f"# newdoc_attributes = {attributes}\n"
    return (f"# newdoc id = {name}\n" if name else "# newdoc\n") + rest
