"""The manual's examples run as they stand."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from pycldf import Wordlist

import kinlang
from kinlang.cli.main import app
from tests.helpers import run_cli
from tests.web import as_paragraphs, warc
from tests.web import page as web_page

DOCS = Path(__file__).parents[1] / "docs"
EXAMPLES = {
    "words.tsv": "polynesian.tsv",
    "family.nwk": "polynesian.nwk",
    "treebank.conllu": "spanish.conllu",
    "text.txt": "spanish.txt",
}


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL))


def write_small_abvd():
    """The published files' layout, with three Oceanic lists, a proto-language and an outsider."""
    codes = {"Maori": "maor1246", "Tongan": "tong1325", "Fijian": "fiji1243", "Proto-Oceanic": "ocea1241"}
    Path("abvd").mkdir()
    dataset = Wordlist.in_dir("abvd/cldf")
    dataset.add_component("LanguageTable")
    languages = [
        {"ID": str(number), "Name": name, "Glottocode": code}
        for number, (name, code) in enumerate((codes | {"Tagalog": "taga1270"}).items())
    ]
    forms = [
        {"ID": one["ID"], "Language_ID": one["ID"], "Parameter_ID": "eye", "Form": "mata"}
        for one in languages
    ]
    dataset.write(LanguageTable=languages, FormTable=forms)
    (tree := Path("glottolog-cldf/cldf/classification.nex")).parent.mkdir(parents=True)
    tree.write_text("#NEXUS\nBEGIN TREES; tree a = (((maor1246,tong1325),fiji1243)ocea1241,taga1270); END;")


@pytest.fixture
def example_files(sisters, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in sisters:
        shutil.copy(path, tmp_path)
    text = as_paragraphs(sisters.text.read_text().splitlines())
    (tmp_path / "pages.warc.gz").write_bytes(warc([("https://example.org/", web_page(text))]))
    for name, example in EXAMPLES.items():
        shutil.copy(Path(kinlang.__file__).parent / "data" / example, name)
    write_small_abvd()


PAGES = ["../README.md", *sorted(path.name for path in DOCS.glob("*.md"))]


def commands(page, language):
    lines = (line.removeprefix("$ ") for line in blocks(page, language).splitlines())
    return [shlex.split(line)[1:] for line in lines if line.startswith("kinlang ")]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, "sh")])
@pytest.mark.usefixtures("example_files")
def test_commands(page):
    for command in commands(page, "sh"):
        done = run_cli(*command)
        assert done.returncode == 0, done.stderr


def test_the_commands_that_need_a_network_are_well_formed():
    program = typer.main.get_command(app)
    shown = [command for page in PAGES for command in commands(page, "console")]
    assert shown
    for name, *arguments in shown:
        assert program.commands[name].make_context(name, arguments).params["output"]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", (DOCS / page).read_text("utf-8")):
        path = (DOCS / page).parent / target if target else DOCS / page
        assert path.exists()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.mark.usefixtures("example_files")
def test_python():
    names = {}
    exec(blocks("python.md", "python"), names)
    assert ("Hawaiian", "t", "k") in names["changes"][["branch", "source", "target"]].itertuples(index=False)
    assert names["nouns"]["caballo"] == 1
