"""The pages of HTML, WARC, Wikipedia dumps, JSON Lines and plain text, still with their markup."""

import io
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from kinlang.errors import KinlangError, log, without_login
from kinlang.io.corpora.files import CorpusFile
from kinlang.io.corpora.formats import detect
from kinlang.io.corpora.options import Reading
from kinlang.io.corpora.passages import BYTE_ORDER_MARK
from kinlang.io.files import PassingFault, is_storage_fault, suffix_of
from kinlang.io.web.options import LARGEST_PAGE

TEXT_PAGE = 1 << 16  # Plain text is taken about so many bytes at a time.

Markup = Literal["html", "wiki", "text", "wrapped", "broken", "other"]


class Page(NamedTuple):
    source: str
    markup: Markup
    content: bytes = b""


def read_pages(file: CorpusFile, name: str) -> Iterator[Page]:
    """A file that is damaged part way gives its pages up to there, and then a broken one."""
    with file.stream() as raw:
        try:
            stream = io.BufferedReader(raw, TEXT_PAGE)
            for source, markup, content in _reader(file, stream.peek(1024))(stream, name):
                page = Page(without_login(source), markup, content)
                yield Page(page.source, "broken") if len(content) > LARGEST_PAGE else page
        except Exception as error:  # Each library has its own for a file that it cannot parse.
            if is_storage_fault(error):
                raise
            log.warning("%s is damaged, and the rest of it is skipped: %s", file.name, str(error)[:200])
            yield Page(name, "broken")


def _reader(file: CorpusFile, head: bytes) -> Callable[[Any, str], Iterator[Page]]:
    suffix, start = suffix_of(file.path), head[:1024].removeprefix(BYTE_ORDER_MARK).lstrip().lower()
    if start.startswith(b"warc/"):
        return _warc_pages
    if b"<mediawiki" in start:
        return _wiki_pages
    if suffix in (".jsonl", ".ndjson") or re.match(rb'\[?\s*\{\s*"', start):
        return _json_pages
    if suffix in (".html", ".htm", ".xhtml") or re.search(rb"<(!doctype html|html|head|body)\b", start):
        return lambda stream, name: iter([Page(name, "html", stream.read(LARGEST_PAGE + 1))])
    try:
        is_wrapped = detect(file, Reading()).format == "wrapped"
    except PassingFault:
        raise
    except KinlangError:
        if suffix == ".txt":
            raise
        # Such as a picture that was saved with a page.
        return lambda stream, name: iter([Page(name, "other")])
    return lambda stream, name: _text_pages(stream, name, "wrapped" if is_wrapped else "text")


def _warc_pages(stream: Any, name: str) -> Iterator[Page]:
    from warcio import ArchiveIterator

    for record in ArchiveIterator(stream):
        http, source = record.http_headers, record.rec_headers.get_header("WARC-Target-URI") or name
        if record.rec_type not in ("response", "resource", "conversion"):
            continue
        kind = ((http.get_header("Content-Type") if http else record.content_type) or "html").lower()
        if (http and http.get_statuscode() != "200") or not ("html" in kind or "text/plain" in kind):
            yield Page(source, "other")
            continue
        content = record.content_stream().read(LARGEST_PAGE + 1)
        is_cut = record.rec_headers.get_header("WARC-Truncated") or (
            not record.raw_stream.read(1) and record.raw_stream.limit
        )
        yield Page(source, "broken" if is_cut else "html" if "html" in kind else "text", content)


def _wiki_pages(stream: Any, name: str) -> Iterator[Page]:
    import mwxml

    dump = mwxml.Dump.from_file(stream)
    site = (dump.site_info.base or f"{name}/").rpartition("/")[0]
    for page in dump:
        source, text = f"{site}/{page.title.replace(' ', '_')}", ""
        for revision in page:
            text = revision.text or ""
        is_article = page.namespace == 0 and not page.redirect
        yield Page(source, "wiki", text.encode()) if is_article else Page(source, "other")


def _json_pages(stream: Any, name: str) -> Iterator[Page]:
    is_array = stream.peek(64).removeprefix(BYTE_ORDER_MARK).lstrip().startswith(b"[")
    for number, line in enumerate(json.load(stream) if is_array else stream, 1):
        if not is_array and not line.strip():
            continue
        try:
            record = line if is_array else json.loads(line.rstrip(b", \r\n"))
            item = {key.lower(): value for key, value in record.items() if value}
            field = next(key for key in ("text", "html", "content", "raw_content", "body") if key in item)
            source = next((item[key] for key in ("url", "source", "id") if key in item), f"{name}:{number}")
            is_html = field == "html" or item[field].lstrip()[:14].lower().startswith(
                ("<!doctype html", "<html")
            )
            yield Page(str(source), "html" if is_html else "text", item[field].encode())
        except (ValueError, AttributeError, StopIteration):
            yield Page(f"{name}:{number}", "broken")


def _text_pages(stream: Any, name: str, markup: Markup) -> Iterator[Page]:
    while lines := stream.readlines(TEXT_PAGE):
        while markup == "wrapped" and lines[-1].strip() and len(lines) < TEXT_PAGE:
            lines.append(stream.readline())
        yield Page(name, markup, b"".join(lines))
