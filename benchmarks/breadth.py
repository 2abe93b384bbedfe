"""Every command, its Python function, each reader and each export, on a small and a large input.

usage: python -m benchmarks.breadth [SECTION ...]
"""

import gzip
import json
import logging
import os
import shlex
import shutil
from collections import defaultdict
from functools import partial
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import escape

import kinlang
from benchmarks.growing_text import write_text
from benchmarks.measure import KINLANG, heading, measure, row, run_sections, timed, verdict
from benchmarks.tagging import CORPORA, SCRATCH
from benchmarks.wordlists import ALL, GLOTTOLOG, LISTS
from kinlang.io.corpora.files import find_files
from kinlang.io.corpora.options import Reading
from kinlang.io.corpora.passages import read_passage
from kinlang.io.lexicons import read_analyses, read_lexicon
from kinlang.io.web.pages import read_pages
from kinlang.io.wordlists.reading import read_wordlist
from kinlang.io.wordlists.trees import read_family
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.reading import plan_corpus
from tests.helpers import served
from tests.web import Site, as_paragraphs, warc

TELUGU = CORPORA / "raw/telugu-wikipedia.txt.gz"
OFFLINE = ["--disable-background-networking", "--disable-component-update"]


class Table:
    """Seconds for the whole process, and in a process that has already done the same once."""

    def __init__(self):
        self.rows = defaultdict(list)

    def python(self, name, function, cli=None, before=lambda: None):
        if name not in self.rows:  # This compiles the kernels and loads them.
            before(), function()
        before()
        seconds = timed(function)[1]
        if cli:
            before()
        self.rows[name].append((cli and measure(*KINLANG, *shlex.split(cli)).seconds, seconds))

    def export(self, store, format, name="export"):
        function = partial(kinlang.export, store, f"out/{format}", format)
        self.python(f"`{name}` as {format}", function, f"export {store} --format {format} -o out/{format}")

    def print(self, title, sizes, job=None, served_by=()):
        """The rows whose names start with one of `served_by` must be quicker than the job."""
        heading(f"{title}: {sizes[0]:,} and {sizes[1]:,}", "", "small, CLI", "Python", "large, CLI", "Python")
        for name, runs in self.rows.items():
            row(name, *("" if seconds is None else f"{seconds:.2f}" for run in runs for seconds in run))
        slow = [
            name
            for name, runs in self.rows.items()
            if name.startswith(served_by)
            and any(
                (own or 0) > limit
                for pair in zip(runs, self.rows[job], strict=True)
                for own, limit in zip(*pair, strict=True)
            )
        ]
        if job:
            verdict(f"no reader, export or report is slower than {job} {slow or ''}", not slow)
        ratio = sizes[1] / sizes[0]
        steep = {
            name: round(runs[1][1] / runs[0][1])
            for name, runs in self.rows.items()
            if runs[1][1] > max(1.5 * ratio * runs[0][1], 0.5)
        }
        verdict(f"no time grows half again as fast as the input, {ratio:.0f} times {steep or ''}", not steep)


def remove(*paths):
    return lambda: [shutil.rmtree(path, ignore_errors=True) for path in paths]


def seconds_to_open(report):
    """From the request to the first picture, in a browser that is already running."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE).new_page()
        return timed(lambda: (page.goto(Path(report).resolve().as_uri()), page.screenshot()))[1]


def word_lists():
    table, sizes, everything = Table(), [], read_wordlist(LISTS / ALL)
    doculects, tree = list(dict.fromkeys(everything.doculects)), LISTS / GLOTTOLOG
    for step in 10, 1:
        words = everything.keeping(list(map(set(doculects[-650::step]).__contains__, everything.doculects)))
        lines = map("\t".join, [words.header, *zip(*words.columns, strict=True)])
        Path("words.tsv").write_text("\n".join(lines), "utf-8")
        sizes.append(len(words.lines))
        find = partial(kinlang.cognates, "words.tsv", tree, output="run.zarr")
        table.python("`cognates`", find, f"cognates words.tsv --tree {tree} -o run.zarr", remove("run.zarr"))
        report = partial(kinlang.report, "run.zarr", "run.html"), "report run.zarr -o run.html"
        table.python("`report`, which first reconstructs", *report)
        fresh = remove("run.zarr/reconstruction")
        table.python("`reconstruct`", partial(kinlang.reconstruct, "run.zarr"), "reconstruct run.zarr", fresh)
        table.python("`report`", *report)
        table.python("`evaluate`", partial(kinlang.evaluate, "run.zarr"), "evaluate run.zarr")
        for format in "tsv", "xlsx", "edictor", "cldf", "nexus", "beast", "newick", "laws":
            table.export("run.zarr", format)
        shutil.copy("out/xlsx", "words.xlsx")
        kinlang.open_run("run.zarr").words().to_csv("words.csv.gz", index=False)
        frame = kinlang.open_run("run.zarr").words()
        sources = {
            "TSV": "words.tsv",
            "gzipped CSV": "words.csv.gz",
            "xlsx": "words.xlsx",
            "CLDF": "out/cldf",
        }
        for name, source in (sources | {"a data frame": frame}).items():
            table.python(f"read {name}", partial(read_wordlist, source))
        for name, source in ("Newick", "out/newick"), ("Glottolog", tree):
            table.python(f"read {name}", partial(read_family, source, words.identities))
    table.print("Words", sizes, "`cognates`", ("`report", "`export", "read"))


def opening():
    kinlang.cognates(LISTS / "abvd/austronesian-471.tsv", LISTS / GLOTTOLOG, output="471.zarr")
    kinlang.report("471.zarr", "471.html")
    seconds, size = max(seconds_to_open("471.html") for _ in range(3)), os.path.getsize("471.html") / 1e6
    verdict(
        f"the report of 471 languages, {size:.1f} MB, opens in three seconds ({seconds:.1f})", seconds <= 3
    )


def write_other_formats(vertical):
    """The same words as `word_TAG` and as SSF."""
    with open(vertical, encoding="utf-8") as lines, open("word_tag", "w") as pairs, open("ssf", "w") as ssf:
        for line in lines:
            form, *labels = line[:-1].split("\t")
            if labels:
                lemma, tag, suffix, *fields = labels
                pairs.write(f"{form}_{tag} ")
                ssf.write(f"1\t{form}\t{tag}\t<fs af='{lemma},{','.join(fields)},{suffix},' name='{form}'>\n")
            else:
                pairs.write("\n" * (form == "</s>"))
                ssf.write("<Sentence>\n" if form == "<s>" else "</Sentence>\n")


def read_corpus(path):
    driver = Driver(None)
    tasks = plan_corpus(find_files([path]), Reading(), driver)
    driver.map_each(count_tokens, tasks, None, lambda _: None)


def count_tokens(task, _):
    return sum(len(read_passage(shard.pieces, False).forms.start) for shard in task.shards())


def corpora():
    table, sizes = Table(), []
    kinlang.train(CORPORA / "ilmt/telugu.conllu", output="model.zarr", overwrite=True)
    for words in 400_000, 4_000_000:
        write_text(TELUGU, "raw", words)

        def tag(name, corpus, output="tagged.zarr"):
            function = partial(kinlang.tag, "model.zarr", corpus, output=output)
            table.python(f"`tag` {name}", function, f"tag model.zarr {corpus} -o {output}", remove(output))

        tag("raw text", "raw")
        sizes.append(len(kinlang.open_corpus("tagged.zarr")))
        table.python(
            "`report`", partial(kinlang.report, "tagged.zarr", "a.html"), "report tagged.zarr -o a.html"
        )
        for format in "conllu", "vertical":
            table.export("tagged.zarr", format)
        write_other_formats("out/vertical")
        labelled = {"vertical": "out/vertical", "word_TAG": "word_tag", "SSF": "ssf", "CoNLL-U": "out/conllu"}
        for name, path in ({"raw text": "raw"} | labelled).items():
            table.python(f"read {name}", partial(read_corpus, path))
        for name, path in labelled.items():
            tag(name, path, "own.zarr")
        table.python("`evaluate` that", partial(kinlang.evaluate, "own.zarr"), "evaluate own.zarr")
        table.python(
            "Its `report`, with scores",
            partial(kinlang.report, "own.zarr", "a.html"),
            "report own.zarr -o a.html",
        )
        train = partial(kinlang.train, "out/conllu", method="tnt", output="tnt.zarr")
        table.python(
            "`train --method tnt`", train, "train out/conllu --method tnt -o tnt.zarr", remove("tnt.zarr")
        )
        table.export("tnt.zarr", "tnt", "export` that `model")
        train = partial(kinlang.train, ["out/tnt.lex", "out/tnt.123"], output="tnt.zarr")
        table.python(
            "`train` from those files", train, "train out/tnt.lex out/tnt.123 -o tnt.zarr", remove("tnt.zarr")
        )
        source = CORPORA / "ilmt/kannada-train.conllu"
        transfer = partial(kinlang.transfer, source, "raw", output="new.zarr")
        table.python("`transfer`", transfer, f"transfer {source} --text raw -o new.zarr", remove("new.zarr"))
    table.print("Tokens", sizes, "`tag` raw text", ("`report", "`export` as", "read"))


def training():
    table, sizes = Table(), []
    sentences = gzip.decompress((CORPORA / "ilmt/bengali-train.conllu.gz").read_bytes()).split(b"\n\n")
    for count in len(sentences) // 10, len(sentences):
        Path("train.conllu").write_bytes(b"\n\n".join(sentences[:count]) + b"\n\n")
        train = partial(kinlang.train, "train.conllu", output="crf.zarr")
        table.python("`train`", train, "train train.conllu -o crf.zarr", remove("crf.zarr"))
        sizes.append(int(train().lexicon.count.sum()))
        evaluate = partial(kinlang.evaluate, "crf.zarr", "train.conllu")
        table.python("`evaluate` the model", evaluate, "evaluate crf.zarr --gold train.conllu")
        words = [
            line.split("\t")
            for line in Path("train.conllu").read_text("utf-8").splitlines()
            if line[:1].isdigit()
        ]
        Path("lexicon").write_text("".join(f"{word[1]}\t{word[4]}\n" for word in words), "utf-8")
        Path("analyses").write_text("".join(f"{word[1]}\tn.m.sg.3.o\n" for word in words), "utf-8")
        table.python(
            "read them as a lexicon", partial(read_lexicon, "lexicon", {"xpos": {word[4] for word in words}})
        )
        table.python("read them as analyses", partial(read_analyses, "analyses"))
    table.print("Tagged words", sizes, "`train`", "read")


def write_pages(pages):
    """The same pages in each kind of source."""
    remove("html")(), os.mkdir("html")
    for number, (_, content) in enumerate(pages):
        Path(f"html/{number}.html").write_text(content, "utf-8")
    Path("pages.warc.gz").write_bytes(warc(pages))
    Path("pages.jsonl").write_text(
        "".join(json.dumps({"url": url, "html": text}) + "\n" for url, text in pages)
    )
    article = (
        "<page><title>A</title><ns>0</ns><id>1</id><revision><id>1</id><text>{}</text></revision></page>"
    )
    articles = "".join(article.format(escape(content)) for _, content in pages)
    Path("pages.xml").write_text(
        f"<mediawiki><siteinfo><base>a/b</base></siteinfo>{articles}</mediawiki>", "utf-8"
    )


def web():
    table, sizes = Table(), []
    write_text(TELUGU, "raw", 700_000)
    for count in 4_000, 40_000:
        with open("raw", encoding="utf-8") as lines:
            write_pages(pages := Site(as_paragraphs(islice(lines, count)), []).pages)
        sizes.append(len(pages))
        clean = partial(kinlang.corpus, "pages.warc.gz", "clean")
        table.python("`corpus`", clean, "corpus pages.warc.gz -o clean", remove("clean"))
        for name, path in {
            "HTML files": "html",
            "WARC": "pages.warc.gz",
            "JSON Lines": "pages.jsonl",
            "a Wikipedia dump": "pages.xml",
        }.items():
            table.python(
                f"read {name}", lambda path=path: [list(read_pages(file, "")) for file in find_files([path])]
            )
        with served(".") as url:
            hits = [{"url": f"{url}/html/{number}.html"} for number in range(len(pages))]
            Path("search").write_text(json.dumps({"results": hits}))
            options = {"search": url, "queries": 1, "hits": len(hits), "delay": 0}
            gather = partial(
                kinlang.gather, "clean.frequencies.tsv", "hits", allow_private=["127.0.0.1"], **options
            )
            flags = " ".join(f"--{name} {value}" for name, value in options.items())
            command = f"gather clean.frequencies.tsv -o hits {flags} --allow-private 127.0.0.1"
            table.python("`gather`, from loopback with no delay", gather, command, remove("hits"))
    table.print("Pages", sizes, "`corpus`", "read")


def others():
    table, sizes = Table(), (6, 60)
    words = LISTS / "test/pn-67-183.tsv"
    for count in sizes:
        scale = partial(kinlang.scale, [words], sizes=[count], workers=[1, 2], output="scale")
        table.python("`scale`, on 1 and 2 workers", scale, f"scale {words} --sizes {count} -o scale")
        table.python(
            "`demo`, which has one size", partial(kinlang.demo, "demo"), "demo -o demo", remove("demo")
        )
    table.print("Languages", sizes)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    os.chdir(SCRATCH)
    sections = {
        "word-lists": word_lists,
        "opening": opening,
        "corpora": corpora,
        "training": training,
        "web": web,
        "others": others,
    }
    run_sections(sections, __doc__)
