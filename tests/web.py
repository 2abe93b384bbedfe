"""Pages as sites serve them, with planted copies and foreign text. The benchmarks use this too."""

import html
import io
import random
import unicodedata
from collections import Counter

from warcio import StatusAndHeaders, WARCWriter

TEMPLATE = """<!DOCTYPE html><html><head><meta charset="utf-8"><title>News</title>
<script>var tracker = "not text";</script></head><body>
<nav class="menu"><ul>{links}</ul></nav>
<div id="content"><article>{body}</article></div>
<aside class="sidebar"><ul>{links}</ul></aside>
<footer>Copyright. All rights reserved. <a href="/privacy">Privacy</a></footer></body></html>"""


def page(paragraphs, menu=("Home", "About us", "Contact")):
    links = "".join(f'<li><a href="/{at}">{html.escape(item)}</a></li>' for at, item in enumerate(menu))
    return TEMPLATE.format(links=links, body="\n".join(f"<p>{html.escape(text)}</p>" for text in paragraphs))


def warc(pages, gzip=True):
    """From (URL, content) or (URL, content, status, type)."""
    writer = WARCWriter(data := io.BytesIO(), gzip=gzip)
    for url, content, *more in pages:
        status, kind = more or ("200 OK", "text/html")
        headers = StatusAndHeaders(status, [("Content-Type", kind)], "HTTP/1.1")
        body = content.encode()
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=headers)
        )
    return data.getvalue()


def _tidy(text):
    """As text comes out of a page."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def as_paragraphs(sentences):
    """Distinct ones, of two to four sentences."""
    dice, left = random.Random(0), iter(dict.fromkeys(map(_tidy, sentences)))
    found = []
    while len(some := [text for _, text in zip(range(dice.randint(2, 4)), left, strict=False)]) > 1:
        found.append(" ".join(some))
    return found


def near_copy(paragraph, dice):
    """One word in fifteen is dropped, replaced or has another put before it."""
    words = paragraph.split()
    for _ in range(max(len(words) // 15, 1)):
        at, other = dice.randrange(len(words)), dice.choice(words)[::-1]
        words[at : at + 1] = dice.choice([[], [other], [other, words[at]]])
    return _tidy(" ".join(words))


class Site:
    """Pages of six paragraphs. Copies come after all the originals, so it is they that should go."""

    def __init__(self, good, foreign):
        dice = random.Random(1)
        self.planted = {"good": good, "foreign": foreign, "exact": dice.sample(good, len(good) // 10)}
        self.planted["near"] = [near_copy(text, dice) for text in dice.sample(good, len(good) // 4)]
        # Half of the foreign text is on pages of its own, and half among the good.
        half, copies = len(foreign) // 2, self.planted["exact"] + self.planted["near"]
        mixed = dice.sample(good + foreign[half:], len(good + foreign[half:]))
        texts = foreign[:half] + mixed + dice.sample(copies, len(copies))
        menu = [" ".join(text.split()[:2]) for text in good[:8]]
        self.pages = [
            (f"https://example.org/{at}", page(texts[at : at + 6], menu)) for at in range(0, len(texts), 6)
        ]

    def scores(self, corpus):
        """The share of the good words that stayed, and of each kind of bad paragraph that went."""
        lines, good = Counter(line.strip() for line in corpus.split("\n")), set(self.planted["good"])
        sizes = {text: len(text.split()) for text in good}
        scores = {"good": sum(size for text, size in sizes.items() if lines[text]) / sum(sizes.values())}
        for kind in "foreign", "exact", "near":
            gone = [lines[text] <= (text in good) for text in self.planted[kind]]
            scores[kind] = sum(gone) / len(gone) if gone else 1.0
        return scores
