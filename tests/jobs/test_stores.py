import shutil

import fsspec
import pytest
import zarr

import kinlang
from kinlang.io.stores.cognate_run import SCHEMA
from kinlang.io.stores.store import Store
from kinlang.jobs.cognates.parsim import Parsim
from tests.helpers import Killed, assert_same_store, kill_at, snapshot


def test_plain_zarr_reads_the_whole_run(finished_run, family):
    root = zarr.open_group(finished_run, mode="r")
    assert root.attrs["kinlang"]["complete"]
    assert root.attrs["kinlang"]["format_version"] == 1
    sizes = {}
    for path, variable in SCHEMA.items():
        if path.startswith("doubts"):
            continue
        for dimension, size in zip(root[path].metadata.dimension_names, root[path].shape, strict=True):
            assert sizes.setdefault(dimension, size) == size
        assert root[path].attrs["meaning"] == variable.meaning
    assert (sizes["word"], sizes["node"], sizes["iteration"]) == (len(family.wordlist), 23, 6)
    assert root["words/expert_set"][:].tolist() == family.wordlist["COGID"].astype(str).tolist()


def test_a_resumed_run_does_only_what_is_left(family_files, finished_run, tmp_path, monkeypatch):
    store, calls = tmp_path / "run.zarr", kill_at(monkeypatch, Parsim, "maximise", 4)
    with pytest.raises(Killed):
        kinlang.cognates(*family_files, output=store)
    for read in kinlang.evaluate, kinlang.open_run, lambda store: kinlang.export(store, tmp_path / "out.tsv"):
        with pytest.raises(kinlang.KinlangError, match="unfinished"):
            read(store)
    kinlang.cognates(*family_files, output=store)
    assert len(calls) == 4 + 2
    assert_same_store(store, finished_run)


@pytest.mark.parametrize(
    ("method", "call"),
    [("_put", 1), ("_put", 2), ("_put", 6), ("_put", 7), ("_set_record", 2),
     ("delete", 3), ("finish", 1)],
)  # fmt: skip
def test_a_run_stopped_at_any_write_resumes(family_files, finished_run, tmp_path, monkeypatch, method, call):
    kill_at(monkeypatch, Store, method, call)
    with pytest.raises(Killed):
        kinlang.cognates(*family_files, output=tmp_path / "run.zarr")
    kinlang.cognates(*family_files, output=tmp_path / "run.zarr")
    assert_same_store(tmp_path / "run.zarr", finished_run)


def test_a_finished_run_is_returned_untouched(family_files, copy_of_run):
    before = snapshot(copy_of_run)
    assert kinlang.cognates(*family_files, output=copy_of_run).equals(kinlang.open_run(copy_of_run).words())
    assert snapshot(copy_of_run) == before


def test_another_job_or_bad_input_harms_no_store(family, family_files, copy_of_run, write):
    words, tree = family_files
    before = snapshot(copy_of_run)
    for arguments, options, message in [
        ((family.wordlist[1:], tree), {}, "its input differs.*--overwrite"),
        ((words, None), {}, "its input differs"),
        ((words, tree), {"iterations": 2}, "it has iterations 5"),
        ((write("DOCULECT\tCONCEPT\tFORM\nA\t\tb\n"), tree), {"overwrite": True}, "concept is empty"),
        ((words, write("((L1,", "tree.nwk")), {"overwrite": True}, "still open"),
    ]:
        with pytest.raises(kinlang.KinlangError, match=message):
            kinlang.cognates(*arguments, output=copy_of_run, **options)
    assert snapshot(copy_of_run) == before


def test_overwrite_leaves_nothing_of_the_old_run(family, copy_of_run, tmp_path):
    for store in copy_of_run, tmp_path / "new.zarr":
        kinlang.cognates(family.wordlist[:90], output=store, iterations=1, overwrite=True)
    assert_same_store(copy_of_run, tmp_path / "new.zarr")


def test_a_file_managers_droppings_do_no_harm(family, copy_of_run):
    (copy_of_run / ".DS_Store").write_bytes(b"\0")
    assert len(kinlang.cognates(family.wordlist[:90], output=copy_of_run, overwrite=True)) == 90


def test_what_is_not_a_store_is_never_overwritten(family_files, write, tmp_path):
    zarr.create_group(tmp_path / "theirs.zarr")
    targets = write("thesis", "notes/draft.txt").parent, write("text", "file.zarr"), tmp_path / "theirs.zarr"
    before = snapshot(tmp_path)
    for target in targets:
        with pytest.raises(kinlang.KinlangError, match="not a kinlang store"):
            kinlang.cognates(*family_files, output=target, overwrite=True)
    assert snapshot(tmp_path) == before


def test_an_empty_folder_can_become_a_store(family_files, tmp_path):
    kinlang.cognates(*family_files, output=tmp_path)
    assert kinlang.evaluate(tmp_path)["bcubed_f"] > 0.9


def test_a_lost_chunk_is_not_read_as_zeros(copy_of_run):
    shutil.rmtree(copy_of_run / "sets/id/c")
    with pytest.raises(kinlang.KinlangError, match="damaged: sets/id"):
        kinlang.evaluate(copy_of_run)


def test_a_newer_format_is_refused(copy_of_run):
    root = zarr.open_group(copy_of_run)
    root.attrs["kinlang"] = root.attrs["kinlang"] | {"format_version": 99, "version": "9.0"}
    with pytest.raises(kinlang.KinlangError, match=r"kinlang 9\.0\. Upgrade"):
        kinlang.open_run(copy_of_run)


def test_any_path_may_be_a_url(family_files, finished_run, tmp_path):
    memory = fsspec.filesystem("memory")
    for path in family_files:
        memory.pipe(f"/urls/{path.name}", path.read_bytes())
    kinlang.cognates("memory://urls/words.tsv", "memory://urls/tree.nwk", output="memory://urls/run.zarr")
    kinlang.export("memory://urls/run.zarr", "memory://urls/run.tsv")
    kinlang.export(finished_run.as_uri(), tmp_path / "run.tsv")
    assert memory.cat("/urls/run.tsv") == (tmp_path / "run.tsv").read_bytes()
