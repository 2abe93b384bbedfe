import numpy as np
import pandas as pd
import pytest

import kinlang
from kinlang import KinlangError
from kinlang.jobs.engine.trace import Stage, TaskRecord
from kinlang.jobs.scaling.prediction import Machine, stage_seconds
from tests.helpers import run_cli

PLOTS = {"time.png", "speed-up.png", "memory.png", "moved.png", "phases.png"}


def test_a_grid_of_languages_and_workers(family_files, scheduler, tmp_path):
    words, tree = family_files
    done = run_cli("scale", words, "--tree", tree, "--sizes=4,12", "--scheduler", scheduler, "-o", tmp_path)
    assert done.returncode == 0, done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"scale.tsv", *PLOTS}
    table = pd.read_csv(tmp_path / "scale.tsv", sep="\t").set_index(["languages", "workers"])
    assert table.loc[12, "basis"].to_dict() == {1: "measured", 2: "measured"} | dict.fromkeys(
        [8, 16, 32, 64, 128, 256], "predicted"
    )
    one = table.xs(1, level="workers")
    assert (one.drop(columns=["input", "basis"]) > 0).all(axis=None)
    assert (one["serial_seconds"] + one["map_seconds"] + one["reduce_seconds"] <= one["seconds"]).all()
    assert (one["m_step_seconds"] < one["serial_seconds"]).all()
    assert one.loc[4, "moved_mb"] < one.loc[12, "moved_mb"]


def test_growing_corpora(model, write, scheduler, tmp_path):
    text = write("Los niños cantan en la casa .\n" * 70_000, "text.txt")
    options = {"model": model, "output": tmp_path / "out", "scheduler": scheduler, "shard_size": 500_000}
    small, large = kinlang.scale(text, sizes=[1, 2], workers=[2], **options)["tokens"].unique()
    assert (small, large) == pytest.approx((7e6 / 31, 14e6 / 31), rel=0.07)
    with pytest.raises(KinlangError, match=r"asks for 3 MB, and .* has 2\.2"):
        kinlang.scale(text, sizes=[3], **options)
    with pytest.raises(KinlangError, match="asks for 3, and the scheduler has 2"):
        kinlang.scale(text, workers=[3], **options)
    with pytest.raises(KinlangError, match="name a tagger with --model"):
        kinlang.scale(text, output=tmp_path / "out")


def recorded(*seconds):
    """A stage with a second before its tasks, and a second's adding after them."""
    starts = np.cumsum([0, *seconds])
    tasks = [TaskRecord(0, 0, at, starts[at], took, 50) for at, took in enumerate(seconds)]
    return Stage("work", 0, 0, 100, starts[-1] + 2, tasks=[*tasks, TaskRecord(0, 1, 0, starts[-1], 1, 50)])


@pytest.mark.parametrize(
    ("workers", "machine", "seconds"),
    [
        (1, Machine(1, 0, 1e99), 1 + 10 + 1),
        (2, Machine(1, 0, 1e99), 1 + 5 + 1),
        (64, Machine(1, 0, 1e99), 1 + 4 + 1),  # The longest task sets the pace.
        (64, Machine(1, 3, 1e99), 1 + 9 + 1 + 1),  # The scheduler does.
        (4, Machine(1, 0, 100), 1 + 2 + 4 + 1.5 + 1),  # Two rounds share the data, and three results move.
    ],
)
def test_the_prediction_replays_the_tasks(workers, machine, seconds):
    stage = recorded(4, 3, 2, 1)
    assert stage_seconds(stage, stage, workers, machine) == pytest.approx(seconds)


def test_a_division_between_the_two_runs_has_costs_between_theirs():
    usual, fine, machine = recorded(*[8] * 8), recorded(*[0.75] * 128), Machine(1, 0, 1e99)
    assert stage_seconds(usual, fine, 1, machine) == pytest.approx(1 + 64 + 1)
    assert stage_seconds(usual, fine, 64, machine) == pytest.approx(1 + (64 + 32 * 56 / 120) / 64 + 1)
    assert stage_seconds(usual, fine, 256, machine) == pytest.approx(1 + 0.75 + 1)
