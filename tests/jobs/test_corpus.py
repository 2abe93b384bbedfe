import bz2
import json
import logging
import random
import subprocess
import sys
import textwrap
import unicodedata

import pytest

import kinlang
from kinlang import KinlangError
from kinlang.io.stores.store import Store
from tests.helpers import Killed, kill_at, run_cli, snapshot
from tests.web import Site, as_paragraphs, page, warc

FIRST = "Los niños cantan en la plaza del pueblo cuando llega la primavera & el sol calienta las calles."
SECOND = "Ana compró tres libros viejos en el mercado, y los leyó todos antes del invierno."
DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="es">
<siteinfo><sitename>W</sitename><base>https://es.example.org/wiki/Portada</base></siteinfo>{}</mediawiki>"""
ARTICLE = (
    "<page><title>{}</title><ns>{}</ns><id>1</id>{}<revision><id>1</id><text>{}</text></revision></page>"
)


def language(seed, count):
    """Sentences of an invented language. All such languages share their letters."""
    dice = random.Random(seed)
    words = ["".join(dice.choices("aeioubdgklmnprst", k=2 + min(rank // 8, 5))) for rank in range(3000)]
    weights = [1 / rank for rank in range(2, 3002)]
    return [" ".join(dice.choices(words, weights, k=dice.randint(6, 14))) + "." for _ in range(count)]


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    folder, own = tmp_path_factory.mktemp("crawl"), language(1, 1500)
    site = Site(as_paragraphs(own[400:]), [*as_paragraphs(language(2, 300)), "Это совсем другой язык."])
    (folder / "sample.txt").write_text("\n".join(own[:400]))
    (folder / "pages.warc.gz").write_bytes(warc(site.pages))
    report = kinlang.corpus(folder / "pages.warc.gz", folder / "clean.txt", sample=folder / "sample.txt")
    return site, folder, report


def paragraphs(path):
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith(("<doc", "</doc"))]


def test_copies_and_foreign_text_go_and_the_rest_stays(crawl):
    site, folder, report = crawl
    assert min(site.scores((folder / "clean.txt").read_text("utf-8")).values()) >= 0.98
    assert "Copyright" not in (folder / "clean.txt").read_text("utf-8")
    assert report.loc["read", "pages"] == len(site.pages)
    assert report.loc["kept", "paragraphs"] == len(paragraphs(folder / "clean.txt"))
    assert report.loc["in another language", "paragraphs"] == pytest.approx(
        len(site.planted["foreign"]), abs=2
    )
    assert (report.drop("read").sum() == report.loc["read"]).all()


def test_a_crawl_in_one_language_loses_nothing_to_the_filter(crawl, write, tmp_path):
    site, folder, _ = crawl
    text = write("\n".join(site.planted["good"]), "good.txt")
    report = kinlang.corpus(text, tmp_path / "out.txt", sample=folder / "sample.txt")
    assert report.loc["kept", "paragraphs"] == len(site.planted["good"])


def test_shards_and_workers_change_nothing(crawl, scheduler, tmp_path):
    _, folder, _ = crawl
    arguments = folder / "pages.warc.gz", "--sample", folder / "sample.txt", "--shard-size=20000"
    done = run_cli("corpus", *arguments, "--scheduler", scheduler, "-o", tmp_path / "out")
    assert "near copies" in done.stdout, done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"out", "out.frequencies.tsv"}
    parts = sorted((tmp_path / "out").iterdir())
    assert len(parts) > 5
    assert b"".join(part.read_bytes() for part in parts) == (folder / "clean.txt").read_bytes()
    assert (tmp_path / "out.frequencies.tsv").read_bytes() == (folder / "clean.frequencies.tsv").read_bytes()


def test_a_stopped_job_resumes(crawl, tmp_path, monkeypatch, caplog):
    _, folder, _ = crawl
    options = {"sample": folder / "sample.txt", "shard_size": 50_000}
    with monkeypatch.context() as patch:
        kill_at(patch, Store, "write_group", 3)
        with pytest.raises(Killed):
            kinlang.corpus(folder / "pages.warc.gz", tmp_path / "out.txt", **options)
    assert not (tmp_path / "out.txt").exists()
    with caplog.at_level(logging.INFO, "kinlang"):
        kinlang.corpus(folder / "pages.warc.gz", tmp_path / "out.txt", **options)
    assert "Resumed" in caplog.text
    assert (tmp_path / "out.txt").read_bytes() == (folder / "clean.txt").read_bytes()


WIKITEXT = (
    "{{Ficha|a=b}}\n[[Archivo:x.png|thumb|Una [[foto]]]]\n== Historia ==\n"
    + FIRST.replace("niños", "'''[[niño|niños]]'''").replace("&", "&amp;amp;")
    + "&lt;ref&gt;Una nota.&lt;/ref&gt;\n\n{|\n| celda\n|}\n"
    + f"{SECOND}\n[[Categoría:Plazas]]"
)
OTHERS = ARTICLE.format("B", 0, '<redirect title="A"/>', "#REDIRECT") + ARTICLE.format(
    "Talk:A", 1, "", "Hola"
)
FORMATS = {
    "a.html": (page([FIRST, SECOND]), "a.html"),
    "latin.htm": (page([FIRST, SECOND]).replace("utf-8", "windows-1252").encode("cp1252"), "latin.htm"),
    "a.warc": (
        warc([("http://a/x.png", "?", "200 OK", "image/png"), ("http://a/", page([FIRST, SECOND]))], False),
        "http://a/",
    ),
    "a.xml.bz2": (
        bz2.compress(DUMP.format(ARTICLE.format("La plaza", 0, "", WIKITEXT) + OTHERS).encode()),
        "https://es.example.org/wiki/La_plaza",
    ),
    "a.jsonl": (
        "\ufeff" + json.dumps({"URL": "http://a/?b=1", "text": f"{FIRST}\n\n{SECOND}"}) + "\r\n",
        "http://a/?b=1",
    ),
    "c.json": (json.dumps([{"id": 7, "content": f"{FIRST}\n{SECOND}"}], indent=2), "7"),
    "b.jsonl": (json.dumps({"html": page([FIRST, SECOND])}), "b.jsonl:1"),
    "Mr. A.txt": (f"\ufeff{FIRST}\r\n{SECOND}", "Mr. A.txt"),
    "wrapped.txt": ("\n\n".join(textwrap.fill(text, 40) for text in (FIRST, SECOND)), "wrapped.txt"),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_its_text_and_tag_keeps_its_source(write, model, tmp_path, name):
    content, source = FORMATS[name]
    kinlang.corpus(write(content, name), tmp_path / "out.txt")
    assert paragraphs(tmp_path / "out.txt") == [FIRST, SECOND]
    tagged = kinlang.tag(model, tmp_path / "out.txt")
    assert set(tagged["document"]) == {source}
    assert (tagged["form"].iloc[0], tagged["sentence"].max()) == ("Los", 1)


def test_sources_survive_any_shard_border_and_text_stays_text(write, model, tmp_path):
    texts = {"Dr. A. B": FIRST, 'a "b" <c>': '<doc id="forged">', "c": SECOND}
    lines = (json.dumps({"id": source, "text": text}) for source, text in texts.items())
    kinlang.corpus(write("\n".join(lines), "a.jsonl"), tmp_path / "out")
    whole = kinlang.tag(model, tmp_path / "out")
    assert whole["document"].unique().tolist() == list(texts)
    assert "forged" in whole["form"].tolist()
    assert kinlang.tag(model, tmp_path / "out", shard_size=7).equals(whole)


def test_copies_differ_in_case_punctuation_and_normal_form(write, tmp_path):
    copies = [
        FIRST,
        unicodedata.normalize("NFD", FIRST.upper()).replace(".", "!"),
        FIRST.replace("sol", "viento"),
    ]
    report = kinlang.corpus(write("\n".join(copies), "a.txt"), tmp_path / "out.txt")
    assert report["paragraphs"][["exact copies", "near copies", "kept"]].tolist() == [1, 1, 1]
    assert (tmp_path / "out.frequencies.tsv").read_text("utf-8").startswith("word\tcount\nla\t2\nLos\t1\n")


def test_broken_pages_are_counted_and_the_job_goes_on(write, tmp_path):
    cut = warc([("http://a/1", page([FIRST])), ("http://a/2", page(["Esta página se corta. " * 50]))], False)
    for name, content in {
        "cut.warc": cut[:-700],
        "cut.xml": DUMP.format("<page><title>A")[:-12],
        "a.jsonl": f'{{"text": "a\n[1]\n{{"text": 3}}\n{json.dumps({"text": SECOND})}',
        "junk.html": b"\0\0\0\xff" * 100,
        "junk.warc.gz": b"not gzip",
        "latin.txt": FIRST.encode("cp1252"),
        "wide.txt": FIRST.encode("utf-16"),
        "empty.html": "",
        "photo.png": b"\x89PNG" + bytes(500),
    }.items():
        write(content, f"pages/{name}")
    report = kinlang.corpus(tmp_path / "pages", tmp_path / "out.txt")
    assert report["pages"][["broken", "without text", "kept"]].tolist() == [9, 2, 2]
    assert paragraphs(tmp_path / "out.txt") == [SECOND, FIRST]


def test_nothing_is_overwritten_unasked(write, tmp_path):
    text, notes = write(FIRST, "in/a.txt"), write("mine", "notes/draft.txt").parent
    kinlang.corpus(text, tmp_path / "out")
    before = snapshot(tmp_path)
    for output, overwrite, message in [
        (tmp_path / "out", False, "add --overwrite"),
        (notes / "draft.txt", False, "add --overwrite"),
        (notes, True, "is not a corpus"),
        (text, True, "both an input and the output"),
        (text.parent, True, "holds some of the sources"),
    ]:
        with pytest.raises(KinlangError, match=message):
            kinlang.corpus(text, output, overwrite=overwrite)
    assert snapshot(tmp_path) == before
    kinlang.corpus(write(SECOND, "b.txt"), tmp_path / "out", overwrite=True)
    assert [paragraphs(part) for part in (tmp_path / "out").iterdir()] == [[SECOND]]


def test_hopeless_input_is_named(crawl, write, tmp_path):
    for text, sample, message in [
        (FIRST, write("uno dos", "few.txt"), "the sample has 2 words"),
        ("Это другой язык.", crawl[1] / "sample.txt", "no paragraph is in the language"),
        ("123", None, "has any text"),
    ]:
        with pytest.raises(KinlangError, match=message):
            kinlang.corpus(write(text, "a.txt"), tmp_path / "out.txt", sample=sample)
    assert not (tmp_path / "out.txt").exists()


def test_a_missing_extra_is_named():
    program = "import sys; sys.modules['rensa'] = None; from kinlang.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "corpus", "a", "-o", "b"], capture_output=True, text=True
    )
    assert "needs rensa. In kinlang's folder, run: pip install '.[corpus]'" in done.stderr


def test_files_put_at_the_output_during_the_job_are_kept(write, tmp_path, monkeypatch):
    from kinlang.jobs.corpus import run

    clean = run._clean
    monkeypatch.setattr(run, "_clean", lambda *given: write("mine", "out/notes.md") and clean(*given))
    with pytest.raises(KinlangError, match="exists and is not a corpus"):
        kinlang.corpus(write(page([FIRST, SECOND]), "page.html"), tmp_path / "out")
    assert (tmp_path / "out/notes.md").read_text() == "mine"


def test_a_file_that_cannot_be_read_is_not_a_broken_page(write, tmp_path, monkeypatch):
    from kinlang.io.web import pages

    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(pages, "_warc_pages", refuse)
    with pytest.raises(KinlangError, match=r"cannot read .*pages\.warc: Permission denied"):
        kinlang.corpus(
            write(warc([("http://a.example/", page([FIRST]))], False), "pages.warc"), tmp_path / "out"
        )
