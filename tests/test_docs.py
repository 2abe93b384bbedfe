"""The manual's examples run as they stand."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import kinlang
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


@pytest.fixture(autouse=True)
def example_files(sisters, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in sisters:
        shutil.copy(path, tmp_path)
    text = as_paragraphs(sisters.text.read_text().splitlines())
    (tmp_path / "pages.warc.gz").write_bytes(warc([("https://example.org/", web_page(text))]))
    for name, example in EXAMPLES.items():
        shutil.copy(Path(kinlang.__file__).parent / "data" / example, name)


@pytest.mark.parametrize(
    "page", ["cognates.md", "reconstruction.md", "tagging.md", "transfer.md", "clusters.md", "web.md"]
)
def test_commands(page):
    commands = blocks(page, "sh").splitlines()
    assert commands
    for command in commands:
        done = run_cli(*shlex.split(command)[1:])
        assert done.returncode == 0, done.stderr


def test_python():
    names = {}
    exec(blocks("python.md", "python"), names)
    assert ("Hawaiian", "t", "k") in names["changes"][["branch", "source", "target"]].itertuples(index=False)
    assert names["nouns"]["caballo"] == 1
