"""A page's paragraphs, without markup and boilerplate."""

import logging
import re

import mwparserfromhell
import trafilatura

from kinlang.io.web.pages import Page

logging.getLogger("trafilatura").setLevel(logging.CRITICAL)  # Pages that it cannot read are counted instead.

_UNREAD_TAGS = {"ref", "table", "gallery", "math", "timeline", "syntaxhighlight", "source", "imagemap"}
_WIKI_LINES = re.compile(r"^=.*=\s*$|__[A-Z]+__", re.MULTILINE)
_WRAP = re.compile(r"(?<=\S)[^\S\n]*\n(?=[^\S\n]*\S)")


def main_text(html: bytes) -> str | None:
    # On a short page trafilatura falls back on all the text, so the menus are cut out first.
    choices = {"fast": True, "favor_recall": True, "include_comments": False, "include_tables": False}
    return trafilatura.extract(html, prune_xpath="//nav|//aside|//footer", **choices)


def _without_wiki_markup(text: str) -> str:
    kept = mwparserfromhell.wikicode.Wikicode([])
    for node in mwparserfromhell.parse(_WIKI_LINES.sub("", text), skip_style_tags=True).nodes:
        # Pictures and categories are links into a namespace, whose name differs from wiki to wiki.
        is_media = isinstance(node, mwparserfromhell.nodes.Wikilink) and re.match(
            r"[^:]+:\S", str(node.title)
        )
        if not is_media and str(getattr(node, "tag", "")).lower() not in _UNREAD_TAGS:
            kept.nodes.append(node)
    return re.sub("'{2,}", "", kept.strip_code())


def paragraphs_of(page: Page) -> list[str] | None:
    """None for a page that cannot be read."""
    try:
        if page.markup == "broken" or b"\0\0\0" in page.content:
            return None
        if page.markup == "html":
            lines = [line.removeprefix("- ") for line in (main_text(page.content) or "").splitlines()]
        else:
            text = page.content.decode("utf-8-sig")
            text = _without_wiki_markup(text) if page.markup == "wiki" else text
            lines = (_WRAP.sub(" ", text) if page.markup == "wrapped" else text).splitlines()
    except Exception:  # One page must never stop a job of millions.
        return None
    return [" ".join(line.split()) for line in lines if any(map(str.isalpha, line))]
