"""The cognate job from end to end."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from kinlang.io.cognate_run import FOUND_COLUMNS, KIND, CognateRun, make_room, write_arrays, write_inputs
from kinlang.io.files import Location
from kinlang.io.store import Job, Store, digest
from kinlang.io.trees import read_trees
from kinlang.io.wordlist import WordList, read_wordlist
from kinlang.jobs.cognates.family_tree import complete_tree
from kinlang.jobs.cognates.lexicon import Lexicon, encode
from kinlang.jobs.cognates.options import Method, Options, Start
from kinlang.jobs.cognates.parsim import Fit, FoundSets, Parsim, cut_concepts
from kinlang.jobs.cognates.priors import prior_for
from kinlang.jobs.driver import Driver, open_driver
from kinlang.jobs.em import run_em
from kinlang.jobs.progress import Progress
from kinlang.kernels.law_table import tabulate_laws
from kinlang.kernels.parsim.parameters import innovation_rates
from kinlang.linguistics.placement import fit_tree
from kinlang.linguistics.tree import Clade, Tree

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


def cognates(
    wordlist: Location | pd.DataFrame,
    tree: Location | None = None,
    *,
    output: Location | None = None,
    method: Method = Options.method,
    start: Start = Options.start,
    iterations: int = Options.iterations,
    beam: float = Options.beam,
    candidates: int = Options.candidates,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Find the cognate sets of a word list, and return it with AUTOCOGID and AUTOCOGID_CONFIDENCE.

    `wordlist` is a path, a URL or a data frame; `tree` is a path, a URL or Newick text. The run is
    stored at `output`, if given. `columns` names columns by role, as in `{"concept": "English"}`.
    The other arguments are the options of `kinlang cognates`. Without `workers` or `scheduler`,
    tasks go to the current `distributed.Client`, or else to local threads.
    """
    options = Options(method, start, iterations, beam, candidates)
    words = read_wordlist(wordlist, columns, encoding, sheet)
    run = find_cognates(
        words,
        tree,
        output,
        options,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
        progress=progress,
    )
    found = run.words()
    if isinstance(wordlist, str | os.PathLike):
        return found
    # A data frame comes back with its own index and types.
    kept = wordlist.set_axis(make_room(list(wordlist.columns)), axis="columns")
    return kept.assign(**{name: found[name].to_numpy() for name in FOUND_COLUMNS})


def find_cognates(
    wordlist: WordList,
    tree: Location | None,
    output: Location | None,
    options: Options,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: bool = True,
) -> CognateRun:
    """Run the job, or what is left of it. The store is touched only once all else is known to be good."""
    lexicon = encode(wordlist)
    given = None
    if tree is not None:
        given = fit_tree(read_trees(tree), lexicon.doculects, wordlist.glottocodes, str(tree)[:200])
    job = Job(KIND, asdict(options), _digest(wordlist, given))
    with open_driver(workers, scheduler) as driver:
        store = Store.claim(output, job, overwrite)
        if store.complete:
            log.info("%s already holds this job's result", store.name)
        else:
            with Progress(options.iterations + 1, progress) as bar:
                _run(wordlist, lexicon, given, options, driver, store, bar)
    return CognateRun(store)


def _digest(wordlist: WordList, given: Clade | None) -> str:
    tree = [Tree.from_clade(given).to_newick()] if given else []
    read = wordlist.ids, wordlist.doculects, wordlist.concepts, wordlist.segments, wordlist.expert_sets
    return digest([tree, wordlist.header, *wordlist.columns, *read])


def _run(
    wordlist: WordList,
    lexicon: Lexicon,
    given: Clade | None,
    options: Options,
    driver: Driver,
    store: Store,
    progress: Progress,
) -> None:
    concepts = lexicon.concepts
    batches = driver.hold([concepts.select(chosen) for chosen in driver.plan(concepts.costs())])
    if store.record["checkpoint"] is None:
        progress.show("Preparing the tree", done=0)
        tree = complete_tree(given, lexicon, batches, driver)
        write_inputs(store, wordlist, tree)
    else:
        tree = CognateRun(store).tree()
    leaves = tree.leaves()
    leaf = np.array([leaves[name] for name in lexicon.doculects], np.int32)

    parsim = Parsim(prior_for(lexicon, options.start), tree.parent, leaf, options)
    fit, likelihoods = run_em(parsim, batches, options.iterations, driver, store, progress)
    progress.show("Cutting the sets", done=options.iterations)
    found = driver.map_reduce(cut_concepts, batches, parsim.broadcast(fit))
    likelihoods.append(sum(part.log_likelihood for part in found))
    write_arrays(store, _sets_by_row(lexicon, found) | _model_arrays(lexicon, parsim, fit))
    write_arrays(store, {"model/log_likelihood": likelihoods})
    store.finish()


def _sets_by_row(lexicon: Lexicon, found: Sequence[FoundSets]) -> dict[str, Any]:
    """Sets are numbered as they first appear in the input. A form with no sounds is a set of its own."""
    entry, key, origin, confidence = map(np.concatenate, zip(*(part[:4] for part in found), strict=True))
    at, has_sounds = np.argsort(entry)[lexicon.row_entry], lexicon.row_entry >= 0
    keys = np.where(has_sounds, key[at], -1 - np.arange(len(at)))
    _, first_row, of_row = np.unique(keys, return_index=True, return_inverse=True)
    return {
        "sets/id": first_row.argsort().argsort()[of_row] + 1,
        "sets/confidence": np.where(has_sounds, confidence[at], np.nan),
        "sets/origin": np.where(has_sounds, origin[at], -1),
    }


def _model_arrays(lexicon: Lexicon, parsim: Parsim, fit: Fit) -> dict[str, Any]:
    laws = tabulate_laws(parsim.prior.laws, fit.parameters.laws, fit.own_counts, fit.deletion_counts)
    sounds = np.array([*lexicon.alphabet, ""], object)
    return {
        "sound_laws/node": laws.branch,
        "sound_laws/source": sounds[laws.source],
        "sound_laws/target": sounds[laws.target],
        "sound_laws/probability": laws.probability,
        "sound_laws/count": laws.expected,
        "model/alphabet": lexicon.alphabet,
        "model/bigrams": fit.parameters.bigrams,
        "model/innovation_rate": innovation_rates(parsim.prior, fit.parameters),
    }
