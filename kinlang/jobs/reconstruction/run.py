"""The reconstruction job from end to end."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kinlang.errors import KinlangError
from kinlang.io.files import Location
from kinlang.io.stores.cognate_run import CognateRun, open_run
from kinlang.io.stores.reconstruction import KIND, SCHEMA, location_in
from kinlang.io.stores.store import Job, Store, digest
from kinlang.io.wordlists.wordlist import WordList
from kinlang.jobs.engine.driver import Driver, open_driver
from kinlang.jobs.engine.em import run_em
from kinlang.jobs.engine.launch import Launch
from kinlang.jobs.engine.progress import Progress
from kinlang.jobs.reconstruction.alignments import encode_sets
from kinlang.jobs.reconstruction.learning import SoundChange, align_batch, decode_sets
from kinlang.jobs.reconstruction.options import ITERATIONS
from kinlang.jobs.reconstruction.priors import affix_odds, choose_priors
from kinlang.jobs.reconstruction.results import result_arrays
from kinlang.kernels.arrays import Longs
from kinlang.linguistics.placement import find_node
from kinlang.linguistics.tree import Tree

if TYPE_CHECKING:
    import pandas as pd


def reconstruct(
    run: Location,
    *,
    node: str | None = None,
    sets: str | None = None,
    iterations: int = ITERATIONS,
    workers: int | None = None,
    scheduler: str | None = None,
    cluster: Any = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Reconstruct every ancestor's words in a cognate run's store, and return its words with PROTOFORM.

    PROTOFORM is at `node`, or by default at the root. `sets` names a column of the word list to use in
    place of the found sets. An earlier reconstruction in the store is replaced.
    """
    return reconstruct_run(run, node, sets, iterations, Launch(workers, scheduler, cluster), progress).words()


def reconstruct_run(
    location: Location,
    node: str | None,
    column: str | None,
    iterations: int,
    launch: Launch,
    progress: bool = True,
) -> CognateRun:
    if iterations < 0:
        raise KinlangError("--iterations must be 0 or more")
    run = open_run(location)
    tree, words = run.tree(), run.wordlist()
    chosen = 0 if node is None else find_node(tree, node, run.node_names(), "--node")
    sets = run.numbered_sets(words, column)
    job = Job(KIND, {"sets": column, "iterations": iterations}, digest([list(map(str, sets.tolist()))]))

    def check_unchanged(_: object) -> None:
        if Store.open(location).record != run.store.record:
            raise KinlangError(f"another job replaced {location} while this one was starting")

    claim = Store.claim(location_in(run.store), job, disposable=True, within=run.store, check=check_unchanged)
    with open_driver(launch) as driver, Progress(iterations + 1, progress) as bar, claim as store:
        # Every node's forms are stored, so another node needs no new work.
        if not store.complete:
            _fit(words, sets, tree, iterations, driver, store, bar)
        store.finish(node=chosen)
    return run


def reconstruct_in_memory(words: WordList, sets: Longs, tree: Tree, progress: bool) -> Store:
    with (
        open_driver(Launch()) as driver,
        Progress(ITERATIONS + 1, progress) as bar,
        Store.claim(None, Job(KIND, {}, "")) as store,
    ):
        _fit(words, sets, tree, ITERATIONS, driver, store, bar)
    return store


def _fit(
    words: WordList,
    sets: Longs,
    tree: Tree,
    iterations: int,
    driver: Driver,
    store: Store,
    progress: Progress,
) -> None:
    progress.show("Aligning the sets", done=0)
    lexicon = encode_sets(words, sets)
    matching, prior = choose_priors(lexicon, len(tree))
    batches = driver.hold(lexicon.concepts.dealt(driver.plan))
    parts = driver.map(align_batch, batches, (matching, lexicon.leaves_in(tree), *affix_odds(lexicon)))
    learner = SoundChange(prior, tree.parent)
    counts, _ = run_em(learner, parts, iterations, driver, store, progress)
    progress.show("Writing the ancestors", done=iterations)
    nodes = driver.map_reduce(decode_sets, parts, learner.broadcast(counts))
    store.write_described(SCHEMA, result_arrays(nodes, lexicon, prior, words.concepts, sets >= 0))
