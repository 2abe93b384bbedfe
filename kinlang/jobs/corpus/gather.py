"""Gather pages: random tuples of a language's words go to a search service, and the hits are downloaded."""

import asyncio
import hashlib
import io
import ipaddress
import json
import random
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import httpx
import pandas as pd
from warcio import StatusAndHeaders, WARCWriter

from kinlang.errors import KinlangError
from kinlang.io.corpora.files import find_files
from kinlang.io.files import Location, locate, read_text, write_bytes
from kinlang.io.stores.lease import hold_lease
from kinlang.io.web.fetching import Answer, Fetcher, Limits, Skipped
from kinlang.io.web.options import DELAY, HITS, LARGEST_PAGE, QUERIES, TIMEOUT, WORDS
from kinlang.io.web.pages import read_pages
from kinlang.jobs.engine.progress import Progress

# The commonest words are shared with other languages, and the rarest find nothing.
SKIPPED_WORDS, SEEDS = 1000, 5000
QUERIES_AT_ONCE = 4


def gather(
    frequencies: Location,
    output: Location,
    *,
    search: str,
    queries: int = QUERIES,
    words: int = WORDS,
    hits: int = HITS,
    delay: float = DELAY,
    timeout: float = TIMEOUT,
    max_size: int = LARGEST_PAGE,
    allow_private: Sequence[str] = (),
    progress: bool = True,
) -> "pd.Series[int]":
    """Download the pages that a SearXNG service finds for words of a frequency list, as WARC files.

    Returns how many hits were saved, and how many were skipped for each reason. The other arguments are
    the options of `kinlang gather`.
    """
    if min(queries, words, hits, timeout, max_size) <= 0 or delay < 0:
        raise KinlangError(
            "--queries, --words, --hits, --timeout and --max-size must be above 0, and --delay not below"
        )
    try:
        service = httpx.URL(search)
        allowed = [ipaddress.ip_network(network, strict=False) for network in allow_private]
    except (ValueError, httpx.InvalidURL) as error:
        raise KinlangError(f"--search takes a URL, and --allow-private a network: {error}") from None
    if service.scheme not in ("http", "https"):
        raise KinlangError("--search takes the http or https address of a SearXNG service")
    service = service.copy_with(path=service.path.rstrip("/").removesuffix("/search") + "/search")
    asked = make_queries(_seeds(frequencies, words), queries, words)
    with hold_lease(str(output)), Progress(len(asked), progress) as bar, ThreadPoolExecutor(1) as thread:
        gatherer = _Gatherer(str(output), service, hits, Limits(delay, timeout, max_size, allowed), bar)
        try:  # A notebook has an event loop of its own in this thread.
            thread.submit(asyncio.run, gatherer.run(asked)).result()
        finally:
            gatherer.is_stopped = True
    return pd.Series(list(gatherer.counts.values()), list(gatherer.counts))


def _seeds(frequencies: Location, fewest: int) -> list[str]:
    """The first word of each line that has one. The list is in order of frequency."""
    firsts = [
        line.replace(",", " ").replace(";", " ").split()[:1] for line in read_text(frequencies).split("\n")
    ]
    found = list(
        dict.fromkeys(word for first in firsts for word in first if word[0].isalpha() and word != "word")
    )
    if len(seeds := found[min(SKIPPED_WORDS, len(found) // 6) :][:SEEDS]) < fewest:
        raise KinlangError(
            f"{frequencies} has too few words for a query. Give a word a line, the commonest first."
        )
    return seeds


def make_queries(seeds: Sequence[str], count: int, words: int) -> list[str]:
    """The same seeds give the same queries, so a larger count only adds to them."""
    dice = random.Random(0)
    return list(dict.fromkeys(" ".join(sorted(dice.sample(seeds, words))) for _ in range(count)))


class _Gatherer:
    def __init__(
        self, folder: str, service: httpx.URL, hits: int, limits: Limits, progress: Progress
    ) -> None:
        self.folder, self.service, self.hits, self.progress = folder, service, hits, progress
        self.fetcher, self.counts, self.is_stopped = Fetcher(limits), Counter(saved=0), False
        filesystem, path = locate(folder)
        self.done = {name.rpartition("/")[2] for name in filesystem.glob(f"{path}/query-*.warc")}
        files = find_files([f"{folder}/query-*.warc"]) if self.done else []
        self.seen = {page.source for file in files for page in read_pages(file, "")}

    async def run(self, queries: Sequence[str]) -> None:
        waiting = enumerate(queries)

        async def work() -> None:
            for number, query in waiting:
                name = f"query-{hashlib.sha256(query.encode()).hexdigest()[:16]}.warc"
                if name not in self.done and not self.is_stopped:
                    answers = await asyncio.gather(*map(self._download, await self._search(query)))
                    write_bytes(f"{self.folder}/{name}", _as_warc(query, list(filter(None, answers))))
                    self.progress.show(f"{self.counts['saved']:,} pages saved", number)

        await asyncio.gather(*(work() for _ in range(QUERIES_AT_ONCE)))

    async def _search(self, query: str) -> list[str]:
        try:
            answer = await self.fetcher.search(self.service.copy_merge_params({"q": query, "format": "json"}))
        except Skipped:
            raise KinlangError(f"{self.service} does not answer. The same command resumes the job.") from None
        try:
            found = json.loads(answer.content)
            links = [str(result["url"]) for result in found["results"]]
        except (ValueError, KeyError, TypeError):
            raise KinlangError(
                f"{self.service} answered with status {answer.status}, and not with SearXNG's JSON. "
                "Its settings.yml must list json under search.formats."
            ) from None
        if not links and found.get("unresponsive_engines"):
            raise KinlangError(
                f"the engines behind {self.service} do not answer. Wait, and resume with a longer --delay."
            )
        return links[: self.hits]

    async def _download(self, link: str) -> Answer | None:
        try:
            if link in self.seen:
                raise Skipped("already seen")
            self.seen.add(link)
            answer = await self.fetcher.page(link)
            if answer.status != 200:
                raise Skipped("failed")
            if not any(kind in answer.headers.get("content-type", "html") for kind in ("html", "text/plain")):
                raise Skipped("not text")
        except Skipped as reason:
            self.counts[str(reason)] += 1
            return None
        self.counts["saved"] += 1
        return answer


def _as_warc(query: str, answers: Sequence[Answer]) -> bytes:
    writer = WARCWriter(data := io.BytesIO(), gzip=False)
    writer.write_record(writer.create_warcinfo_record("", {"query": query}))
    for url, _, headers, content in answers:
        http = StatusAndHeaders(
            "200 OK", [("Content-Type", headers.get("content-type", "text/html"))], "HTTP/1.1"
        )
        record = writer.create_warc_record(
            url, "response", io.BytesIO(content), len(content), http_headers=http
        )
        writer.write_record(record)
    return data.getvalue()
