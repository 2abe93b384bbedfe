"""The cognate job from end to end."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kinlang.collector import without_collection
from kinlang.errors import KinlangError, log
from kinlang.io.files import Location
from kinlang.io.stores.cognate_run import (
    FOUND_COLUMNS,
    KIND,
    SCHEMA,
    CognateRun,
    make_room,
    write_tree,
    write_words,
)
from kinlang.io.stores.store import Job, Store, address_digest, digest
from kinlang.io.wordlists.reading import read_wordlist
from kinlang.io.wordlists.selection import EVERYTHING, Names, Selection, report_selection, select
from kinlang.io.wordlists.trees import read_family
from kinlang.io.wordlists.wordlist import FIRST_LINE, WordList, numbered_sets_in
from kinlang.jobs.cognates.auto import Weights, find_auto_sets
from kinlang.jobs.cognates.family_tree import complete_tree
from kinlang.jobs.cognates.lexicon import Lexicon, encode
from kinlang.jobs.cognates.options import Method, Options, Start
from kinlang.jobs.cognates.pair_study import study_list
from kinlang.jobs.cognates.paper_methods import Decoded, decode_concepts
from kinlang.jobs.cognates.parsim import Fit, Parsim
from kinlang.jobs.cognates.priors import prior_for
from kinlang.jobs.cognates.sets import set_arrays
from kinlang.jobs.engine.driver import Driver, open_driver
from kinlang.jobs.engine.em import run_em
from kinlang.jobs.engine.launch import Launch
from kinlang.jobs.engine.progress import Progress
from kinlang.kernels.arrays import Longs
from kinlang.kernels.law_table import tabulate_laws
from kinlang.kernels.parsim.parameters import innovation_rates
from kinlang.linguistics.tree import Clade, Tree

if TYPE_CHECKING:
    import pandas as pd


def cognates(
    wordlist: Location | pd.DataFrame,
    tree: Location | None = None,
    *,
    output: Location | None = None,
    method: Method = Options.method,
    known: str | None = None,
    clade: Names = None,
    languages: Names = None,
    without_languages: Names = None,
    concepts: Names = None,
    without_concepts: Names = None,
    start: Start = Options.start,
    iterations: int = Options.iterations,
    beam: float = Options.beam,
    candidates: int = Options.candidates,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    cluster: Any = None,
    overwrite: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Find the cognate sets of a word list, and return it with AUTOCOGID and AUTOCOGID_CONFIDENCE.

    `wordlist` is a path, a URL or a data frame; `tree` is a path, a URL or Newick text. The run is
    stored at `output`, if given. `columns` names columns by role, as in `{"concept": "English"}`.
    The other arguments are the options of `kinlang cognates`. Without `workers`, `scheduler` or `cluster`,
    tasks go to the current `distributed.Client`, or else to local threads.
    """
    options = Options(method, start, iterations, beam, candidates, known)
    words = read_wordlist(wordlist, columns, encoding, sheet)
    clade = clade if clade is None or isinstance(clade, str) else ",".join(clade)
    selection = Selection(clade, languages, without_languages, concepts, without_concepts)
    prepared, launch = prepare(words, tree, options, selection), Launch(workers, scheduler, cluster)
    found = find_cognates(prepared, output, launch, overwrite, progress).words()
    if isinstance(wordlist, str | os.PathLike):
        return found
    # A data frame comes back with its own index and types.
    rows = np.array(prepared.wordlist.lines) - FIRST_LINE
    kept = wordlist.iloc[rows].set_axis(make_room(list(wordlist.columns)), axis="columns")
    return kept.assign(**{name: found[name].to_numpy() for name in FOUND_COLUMNS})


class Prepared(NamedTuple):
    """The input, read and checked. No cluster or store is touched until it is known to be good."""

    wordlist: WordList
    lexicon: Lexicon
    known: Longs  # each row's given set, or -1
    tree: Clade | None
    options: Options
    job: Job
    notes: dict[str, Any]  # for the store's record


@without_collection()
def prepare(
    whole: WordList, tree: Location | None, options: Options, selection: Selection = EVERYTHING
) -> Prepared:
    words, given, node_names = select(whole, selection), None, dict[str, str]()
    if tree is not None:
        given, node_names = read_family(tree, words.identities, selection.clade)
        if selection.clade is not None:
            words = words.keeping(list(map(Tree.from_clade(given).leaves().__contains__, words.doculects)))
    elif selection.clade is not None:
        raise KinlangError("--clade needs --tree")
    notes: dict[str, Any] = {"named_columns": words.named, "node_names": node_names}
    if len(words.lines) < len(whole.lines):
        report_selection(whole, words)
        notes["selected_from"] = address_digest(whole.location) if whole.location else ""
    known = np.full(len(words.lines), -1) if options.known is None else numbered_sets_in(words, options.known)
    return Prepared(
        words, encode(words), known, given, options, Job(KIND, asdict(options), _digest(words, given)), notes
    )


def find_cognates(
    prepared: Prepared,
    output: Location | None,
    launch: Launch | Driver,
    overwrite: bool = False,
    progress: bool = True,
) -> CognateRun:
    """Run the job, or what is left of it."""
    wordlist, lexicon, known, given, options, job, notes = prepared
    with open_driver(launch) as driver, Store.claim(output, job, overwrite) as store:
        if store.complete:
            log.info("%s already holds this job's result", store.name)
            return CognateRun(store)
        with Progress(options.iterations + 2, progress) as bar:
            family, decoded, model = run_parsim(lexicon, given, options, driver, store, bar)

            def write_the_rest() -> None:
                write_words(store, wordlist)
                store.write_described(SCHEMA, model())

            if options.method == "auto":
                bar.show("Comparing the words", done=options.iterations + 1)
                study = study_list(lexicon, family, decoded, known[lexicon.speaking_rows(known)], driver)
                found = find_auto_sets(study, Weights.shipped(), driver, meanwhile=write_the_rest)
            else:
                found = [concept.sets for concept in decoded]
                write_the_rest()
            store.write_described(SCHEMA, set_arrays(found, lexicon, known, family))
        store.finish(**notes)
    return CognateRun(store)


def _digest(wordlist: WordList, given: Clade | None) -> str:
    tree = [Tree.from_clade(given).to_newick()] if given else []
    read = wordlist.ids, wordlist.doculects, wordlist.concepts, wordlist.segments, wordlist.expert_sets
    return digest([tree, wordlist.header, *wordlist.columns, *read])


def run_parsim(
    lexicon: Lexicon,
    given: Clade | None,
    options: Options,
    driver: Driver,
    store: Store,
    progress: Progress,
) -> tuple[Tree, list[Decoded], Callable[[], dict[str, Any]]]:
    """Every method begins with this: the tree, each concept's sets, and a maker of the model's arrays."""
    batches = driver.hold(lexicon.concepts.dealt(driver.plan))
    if store.record["checkpoint"] is None:
        progress.show("Preparing the tree", done=0)
        tree = complete_tree(given, lexicon, batches, driver)
        write_tree(store, tree)
    else:
        tree = CognateRun(store).tree()

    parsim = Parsim(prior_for(lexicon, options.start), tree.parent, lexicon.leaves_in(tree), options)
    fit, likelihoods = run_em(parsim, batches, options.iterations, driver, store, progress)
    progress.show("Finding the sets", done=options.iterations)
    shared = parsim.broadcast(fit), options.method
    decoded = driver.map_reduce(
        decode_concepts, batches, shared, lambda: options.method == "auto" and lexicon.traits
    )
    likelihoods.append(sum(concept.log_likelihood for concept in decoded))
    return tree, decoded, lambda: _model_arrays(lexicon, parsim, fit) | {"model/log_likelihood": likelihoods}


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
