"""How clean and how fast `kinlang corpus` is, on pages assembled from real text.

usage: python -m benchmarks.corpus [SECTION ...]
"""

import gzip
import time

import kinlang
from benchmarks.growing_text import write_text
from benchmarks.measure import KINLANG, heading, measure, row, run_sections, verdict
from benchmarks.tagging import CORPORA, SCRATCH, WIKIPEDIA, column
from kinlang.io.web.extraction import main_text
from tests.web import Site, as_paragraphs, warc

CASES = {
    "Marathi among Hindi": ("ilmt/marathi.conllu", "ilmt/hindi.conllu"),
    "Hindi among Marathi": ("ilmt/hindi.conllu", "ilmt/marathi.conllu"),
    "Hindi among Bhojpuri": ("ud/hi_pud-ud-test.conllu", "ud/bho_bhtb-ud-test.conllu"),
    "Swedish among Danish": ("ud/sv_talbanken-ud-test.conllu", "ud/da_ddt-ud-test.conllu"),
    "Kannada among Telugu": ("raw/kannada-wikipedia.txt.gz", "raw/telugu-wikipedia.txt.gz"),
}
SAMPLE_SENTENCES = 250
PAGES, SAMPLE, OUTPUT = (SCRATCH / name for name in ("pages.warc.gz", "sample.txt", "corpus.txt"))


def sentences(name):
    if name.endswith(".conllu"):
        return list(map(" ".join, column(name, "form")))
    return gzip.decompress((CORPORA / name).read_bytes()).decode().splitlines()[:6000]


def assemble(own, foreign):
    site = Site(as_paragraphs(own[SAMPLE_SENTENCES:]), as_paragraphs(foreign))
    SAMPLE.write_text("\n".join(own[:SAMPLE_SENTENCES]), "utf-8")
    PAGES.write_bytes(warc(site.pages))
    return site


def cleanliness():
    heading(
        "Share", "text", "pages", "good words kept", "foreign gone", "exact copies gone", "near copies gone"
    )
    lowest = 1
    for name, corpora in CASES.items():
        site = assemble(*map(sentences, corpora))
        kinlang.corpus(PAGES, OUTPUT, sample=SAMPLE, overwrite=True)
        scores = site.scores(OUTPUT.read_text("utf-8")).values()
        row(name, len(site.pages), *(f"{score:.1%}" for score in scores))
        lowest = min(lowest, *scores)
    verdict("98% of each", lowest >= 0.98)


def speed():
    heading("On one core", "pages", "seconds", "peak MB", "pages a second", "trafilatura alone", "ratio")
    runs = []
    for words in 400_000, 4_000_000:
        write_text(WIKIPEDIA, text := SCRATCH / "grown.txt", words)
        own = text.read_text("utf-8").splitlines()[: words // 13]
        pages = assemble(own, sentences(CASES["Kannada among Telugu"][1])[: len(own) // 30]).pages
        run = measure(*KINLANG, "corpus", PAGES, "--sample", SAMPLE, "-o", OUTPUT, "--overwrite", cores=1)
        some, started = [content.encode() for _, content in pages[:: len(pages) // 1000]], time.perf_counter()
        list(map(main_text, some))
        bare, rate = len(some) / (time.perf_counter() - started), len(pages) / run.seconds
        row(
            f"{len(pages):,}",
            f"{run.seconds:.1f}",
            f"{run.peak_mb:.0f}",
            f"{rate:.0f}",
            f"{bare:.0f}",
            f"{rate / bare:.2f}",
        )
        runs.append((len(pages), run, rate / bare))
    (few, small, _), (many, large, ratio) = runs
    growth = max(large.seconds / small.seconds, large.peak_mb / small.peak_mb)
    verdict("time and memory grow no faster than the input", growth <= many / few)
    verdict("half the speed of the extraction library", ratio >= 0.5)


if __name__ == "__main__":
    run_sections({"cleanliness": cleanliness, "speed": speed}, __doc__)
