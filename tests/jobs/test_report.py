"""Reports, in a real browser."""

import re

import pytest

import kinlang
from tests.helpers import frame, run_cli, snapshot

ATTACK = "</script><img src=x onerror=alert(1)><!--{0}&amp;"
TREE = "((A,B)West,(C,D,E)East)Root;"
ROWS = [
    *("A|hand|lima|1", "B|hand|lima|1", "C|hand|rima|1", "D|hand|rima|2", "E|hand|kopuŋe|3"),
    *("A|two|lua|1", "B|two|lua|1", "C|two|rua|1", "D|two|rúa|1", "E|two|rua|1"),
    *("A|eye|mata|1", "B|eye|mata|1", "C|eye|sikoli|2", "D|eye|sikoli|2", "E|eye|?|"),
    *("A|sky|laŋi|1", "B|sky|laŋi|1", "C|sky|raŋi|1", "D|sky|raŋi|1", "E|sky|pupuhe|1"),
]


@pytest.fixture
def show(browser, tmp_path):
    """Opens a store's report. Any error, dialog or request for another file fails the test."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("dialog", faults.append)
    page.on(
        "request", lambda request: request.url.partition("#")[0].endswith(".html") or faults.append(request)
    )
    page.set_default_timeout(5000)

    def open_report(store, *arguments, **options):
        kinlang.report(store, path := tmp_path / "report.html", *arguments, **options)
        page.goto("about:blank")
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert not faults


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    store = tmp_path_factory.mktemp("report") / "run.zarr"
    kinlang.cognates(frame(*ROWS, extra=["COGID"]), TREE, output=store)
    return store


def texts(page, selector):
    page.locator(selector).first.wait_for(state="attached")
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def follow(page, name):
    link = page.get_by_role("link", name=name).first
    address = link.get_attribute("href")
    link.click()
    page.locator(f'a.current[href="{address}"]').wait_for()


def test_the_least_sure_words_come_first(show, run):
    before, page = snapshot(run), show(run)
    expected = kinlang.open_run(run).words().dropna().sort_values("AUTOCOGID_CONFIDENCE", kind="stable")
    assert texts(page, "tbody td:nth-child(3)") == expected["FORM"].tolist()
    assert snapshot(run) == before


def test_a_concept_has_its_tree_sets_and_ancestors(show, run):
    follow(page := show(run), "eye")
    assert texts(page, ".leaves div") == ["A mata", "B mata", "C sikoli", "D sikoli", "E ?"]
    colours = page.locator(".leaves .form").evaluate_all("all => all.map(one => getComputedStyle(one).color)")
    assert colours[0] == colours[1] != colours[2] == colours[3] != colours[4]
    marks = page.locator(".innovation title").all_text_contents()
    assert sorted(marks) == ["*mata arises in West", "*sikoli arises in East"]
    assert texts(page, ".protoform") == ["*mata", "*sikoli"]

    follow(page, "two")
    assert page.locator(".inherited").count() == 1
    assert texts(page, ".alignment tr:last-child .sound") == ["r", "u", "a"]
    assert len(set(texts(page, ".alignment .changed"))) == 1
    assert re.fullmatch(r"\d\.\d\d", texts(page, ".alignment .figure")[0])


def test_each_branch_has_its_laws(show, run, tmp_path):
    follow(page := show(run), "Sound laws")
    branch, change, *_, examples = texts(page, "tbody tr:first-child td")
    assert (branch, change) in [("East", "l > r"), ("West", "r > l")]
    assert "'hand'" in examples
    follow(page, branch)
    assert texts(page, "tbody .law") == [change]


def test_search_ignores_case_and_diacritics(show, run):
    page = show(run)
    page.get_by_role("searchbox").fill("RU'A d")
    assert texts(page, "tbody td:nth-child(3)") == ["rúa"]
    page.get_by_role("link", name="rúa").first.click()
    assert texts(page, ".leaves .current") == ["D rúa"]


def test_scores_and_disagreements(show, run):
    follow(page := show(run), "Against the gold sets")
    assert texts(page, "tbody tr")[0].endswith(f"{kinlang.evaluate(run)['bcubed_f']:.3f}")
    joined, split = texts(page, "tbody")[1:]
    assert re.fullmatch(r"hand 1 1 lima, rima ?3 2 rima ?1 3", joined)
    assert re.fullmatch(r"sky 1 \d+ laŋi, raŋi ?4 \d+ pupuhe ?1 4", split)


def test_a_columns_sets_can_be_shown_instead(show, run):
    page = show(run, sets="COGID")
    assert texts(page, "nav a") == ["Concepts", "Sound laws"]
    follow(page, "sky")
    assert len(texts(page, ".alignment [data-word]")) == 5


def test_doubted_judgments_are_listed(show, tmp_path):
    kinlang.cognates(frame(*ROWS, extra=["COGID"]), TREE, output=tmp_path / "run.zarr", known="COGID")
    kinlang.reconstruct(tmp_path / "run.zarr", node="East")
    page = show(tmp_path / "run.zarr")
    assert "pupuhe" in texts(page, "tbody")[0]
    follow(page, "two")
    assert texts(page, ".ancestor a") == ["Root", "East"]


def test_a_run_of_one_word(show, tmp_path):
    kinlang.cognates(frame("A|I|au"), output=tmp_path / "run.zarr")
    follow(page := show(tmp_path / "run.zarr"), "Concepts")
    assert texts(page, ".leaves div") == ["A au"]


def test_a_word_lists_text_stays_text(show, tmp_path):
    rows = [f"{ATTACK}{name}|{ATTACK}|lima ({ATTACK})|{ATTACK}{name}" for name in "AB"]
    kinlang.cognates(frame(*rows, extra=["COGID"]), output=(store := tmp_path / "<b>&amp;.zarr"))
    page = show(store)
    assert page.title() == "<b>&amp;"
    for tab in "Doubtful", "Concepts", "Sound laws", "Against the gold sets":
        follow(page, tab)
        assert ATTACK in page.inner_text(".panes")
        assert not page.locator("img").count()


TRAIN = "dogs\tNN\nbark\tVM\n\n" * 3


def test_a_tagged_corpus_with_gold_tags(show, write, tmp_path):
    kinlang.train(write(TRAIN, "train.vert"), output=(model := tmp_path / "model.zarr"))
    gold = write(f"{TRAIN}cats\tNN\nbark\tNN\n", "gold.vert")
    kinlang.tag(model, gold, output=tmp_path / "tagged.zarr", shard_size=20)
    for arguments in [tmp_path / "tagged.zarr"], [tmp_path / "tagged.zarr", gold], [model, gold]:
        page = show(*arguments)
        assert texts(page, ".tiles b") == ["8", "4", "12.5%", "87.5%", "87.5%"]
        assert texts(page, "tbody tr")[:2] == ["NN 4 50.0% dogs cats 25.0% cats", "VM 4 50.0% bark 0.0%"]
        assert texts(page, ".matrix tr")[1:] == ["NN 4 1", "VM 3"]
        assert texts(page, ".token.wrong") == ["bark VM NN"]
        assert texts(page, ".token.unknown") == ["cats NN"]
    assert texts(show(model), ".tiles b") == ["6"]


def test_a_long_raw_text_is_sampled_evenly_and_stays_text(show, model, write, tmp_path):
    kinlang.tag(
        model,
        write(f"x{ATTACK.replace(' ', '')}\n\n" * 2000, "a.vert"),
        output=tmp_path / "tagged.zarr",
        shard_size=30_000,
    )
    page = show(tmp_path / "tagged.zarr")
    assert texts(page, "tr:has(.sentence) .figure")[:3] == ["1", "9", "17"]
    assert texts(page, ".token bdi")[0] == f"x{ATTACK.replace(' ', '')}"
    assert not page.locator("img, .matrix").count()


def test_an_empty_corpus(show, model, write, tmp_path):
    kinlang.tag(model, write("", "empty.txt"), output=tmp_path / "tagged.zarr")
    assert texts(show(tmp_path / "tagged.zarr"), ".tiles b") == ["0", "0", "–"]


def test_the_command_writes_only_html(run, write, tmp_path):
    assert run_cli("report", run, "-o", tmp_path / "run.html").returncode == 0
    assert "must end in .html" in run_cli("report", run, "-o", words := write("mine")).stderr
    assert words.read_text() == "mine"
