import json

import pytest

import kinlang
from tests.helpers import run_cli

TRAIN = "dogs\tdog\tNN\ts\tn\t\tpl\t3\t\nbark\tbark\tVM\t0\tv\t\tpl\t3\t\n\n" * 3
# The model gives `cats` the labels of `dogs`, less the stem. One token each is right, wrong in a field,
# wrong in all, and unknown.
GOLD = (
    "dogs\tdog\tNN\ts\tn\t\tpl\t3\t\nbark\tbark\tVM\t0\tv\t\tsg\t3\t\n\n"
    "cats\tcat\tNN\ts\tn\t\tpl\t3\t\nbark\tbarque\tNN\t\tn\t\tsg\t3\t\n"
)


@pytest.fixture
def stores(write, tmp_path):
    model, gold = tmp_path / "model.zarr", write(GOLD, "gold.vert")
    kinlang.train(write(TRAIN, "train.vert"), output=model)
    kinlang.tag(model, gold, output=tmp_path / "own.zarr")
    kinlang.tag(model, write("dogs bark\ncats bark\n", "raw.txt"), output=tmp_path / "raw.zarr", shard_size=5)
    return model, gold, tmp_path / "own.zarr", tmp_path / "raw.zarr"


def test_a_model_and_its_tagged_corpora_score_alike(stores):
    model, gold, own, raw = stores
    for scores in kinlang.evaluate(model, gold), kinlang.evaluate(own), kinlang.evaluate(raw, gold):
        assert scores["all"].to_dict() == {
            "tokens": 4, "main": 0.75, "full": 0.5, "xpos": 0.5, "lemma": 0.75, "suffix": 0.75,
            "category": 0.75, "number": 0.5, "person": 1,
        }  # fmt: skip
        assert scores.loc[["tokens", "full"], ["known", "unknown"]].to_numpy().tolist() == [
            [3, 1],
            [1 / 3, 1],
        ]
        assert scores.attrs["confusions"] == [{"gold": "NN", "found": "VM", "count": 1}]


def test_the_command_prints_a_table_or_json(stores):
    assert "1  NN tagged as VM" in run_cli("evaluate", stores[2]).stdout
    assert json.loads(run_cli("evaluate", stores[2], "--json").stdout)["known"]["full"] == 0.3333


def test_gold_that_does_not_fit_says_why(stores, write, spanish):
    model, _, _, raw = stores
    for store, gold, message in [
        (model, None, "with --gold"),
        (raw, None, "is raw text"),
        (model, spanish, "no tags in the model's columns"),
        (
            raw,
            write(GOLD.replace("cats", "rats"), "a.vert"),
            "token 3 is 'rats' in the gold corpus, but 'cats'",
        ),
        (raw, write(GOLD.split("\n\n")[0], "b.vert"), "gold corpus ends after 2 tokens"),
        (raw, write(f"{GOLD}\n{GOLD}", "c.vert"), "ends after 4 tokens, and the gold corpus goes on"),
    ]:
        with pytest.raises(kinlang.KinlangError, match=message):
            kinlang.evaluate(store, gold)
