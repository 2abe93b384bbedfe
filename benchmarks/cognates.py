"""The accuracy and speed of the cognate job.

usage: python -m benchmarks.cognates [SECTION ...]

Without a section, all but `oceanic-peer` run: that one takes LingPy about half an hour.
"""

import json
import logging
import sys
import tempfile
from functools import cache
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

import kinlang
from benchmarks.measure import KINLANG, heading, measure, row, run_sections, verdict
from benchmarks.wordlists import (
    ALL,
    AUSTRONESIAN,
    DEV,
    FAMILIES,
    FORMOSAN,
    GLOTTOLOG,
    LISTS,
    OCEANIC,
    name_of,
    tree_of,
)
from kinlang.jobs.cognates.auto import Weights
from tools.fit_pair_weights import fit_weights

# B-cubed F of LingPy 2.6.14's LexStat-Infomap, from one run on each list. It is unseeded.
LEXSTAT = {
    "formosan": 0.816, "austronesian-210-20": 0.832, "indoeuropean-207-20": 0.809, "bai-110-09": 0.904,
    "chinese-140-15": 0.800, "japanese-200-10": 0.921, "obugrian-110-21": 0.920, "aa-58-200": 0.746,
    "an-45-210": 0.830, "ie-42-208": 0.818, "pn-67-183": 0.774, "st-64-110": 0.588, "oceanic": 0.684,
}  # fmt: skip
SCRATCH = tempfile.TemporaryDirectory()
STORE = Path(SCRATCH.name, "run.zarr")


def run(wordlist, *options, with_tree=True, **how):
    tree = ["--tree", tree_of(wordlist)] if with_tree and tree_of(wordlist) else []
    return measure(*KINLANG, "cognates", LISTS / wordlist, *tree, "-o", STORE, "--overwrite", *options, **how)


def figures(scores, *names):
    return [f"{scores[name]:.3f}" for name in names or ("bcubed_f", "pair_f", "purity")]


def scores_of(wordlist, with_tree=True, **options):
    kinlang.cognates(
        LISTS / wordlist, tree_of(wordlist) if with_tree else None, output=STORE, overwrite=True, **options
    )
    return kinlang.evaluate(STORE)


def accuracy():
    columns = "LexStat", "parsim", "combined", "auto", "auto, built tree", "auto: pairwise F", "purity"
    heading("B-cubed F", "list", "use", *columns)
    best, built = {}, {}
    for wordlist in [*DEV, *FAMILIES, OCEANIC, AUSTRONESIAN]:
        name = name_of(wordlist)
        best[name], built[name] = scores_of(wordlist), scores_of(wordlist, with_tree=False)["bcubed_f"]
        paper = (scores_of(wordlist, method=method)["bcubed_f"] for method in ("parsim", "combined"))
        cells = (f"{x:.3f}" for x in (*paper, best[name]["bcubed_f"], built[name]))
        peer = f"{LEXSTAT[name]:.3f}" if name in LEXSTAT else ""
        row(
            name, "dev" if wordlist in DEV else "test", peer, *cells, *figures(best[name], "pair_f", "purity")
        )
    five = {name: best[name]["bcubed_f"] for name in map(name_of, FAMILIES)}
    mean, without = fmean(five.values()), fmean(built[name] for name in five)
    verdict(f"a mean of 0.79 on the five families ({mean:.3f})", mean >= 0.79)
    verdict("no family below LexStat", all(score >= LEXSTAT[name] for name, score in five.items()))
    verdict(f"within 0.01 of that with no tree ({without:.3f})", abs(mean - without) <= 0.01)
    verdict("Oceanic B-cubed F of 0.76", best["oceanic"]["bcubed_f"] >= 0.76)
    verdict("Oceanic pairwise F of 0.72", best["oceanic"]["pair_f"] >= 0.72)


def clade():
    options = "--tree", LISTS / GLOTTOLOG, "--clade", "ocea1241"
    seconds, scores = run(ALL, *options, with_tree=False).seconds, kinlang.evaluate(STORE)
    heading("All of the ABVD's Oceanic", "lists", "B-cubed F", "pairwise F", "purity", "seconds")
    row(len(kinlang.open_run(STORE).tree().leaves()), *figures(scores), f"{seconds:.0f}")


def held_out():
    with patch.object(Weights, "shipped", cache(lambda: fit_weights(without=["formosan"]))):
        score = scores_of(FORMOSAN)["pair_f"]
    verdict(f"Formosan pairwise F of 0.83, with weights fitted without it ({score:.3f})", score >= 0.83)


def with_half_known(words, wordlist, spoiled=0.0):
    """A seeded half of the sets are given. A share of those are first moved to another set of the concept."""
    dice = np.random.default_rng(0)
    known = words["COGID"].where(dice.random(len(words)) < 0.5, "")
    other = known[known != ""].groupby(words["CONCEPT"]).transform(dice.permutation).reindex(words.index)
    is_spoiled = (dice.random(len(words)) < spoiled) & (known != "") & (other != known)
    given = words.assign(KNOWN=known.mask(is_spoiled, other))
    kinlang.cognates(given, tree_of(wordlist), output=STORE, overwrite=True, known="KNOWN")
    return known == "", is_spoiled


def known_sets():
    columns = "B-cubed F", "with --known", "pairwise F", "with --known", "planted errors doubted", "doubts"
    heading("The hidden half, when half of the judgments are given", "list", *columns)
    for wordlist in FORMOSAN, "dev/chinese-140-15.tsv", *FAMILIES, OCEANIC:
        scores_of(wordlist)
        words = kinlang.open_run(STORE).words()
        plain = STORE.rename(STORE.with_name(f"{name_of(wordlist)}.zarr"))
        is_hidden, _ = with_half_known(words, wordlist)
        before, after = kinlang.evaluate(plain, words[is_hidden]), kinlang.evaluate(STORE)
        _, is_spoiled = with_half_known(words, wordlist, spoiled=0.03)
        doubted = kinlang.open_run(STORE).doubts()["row"]
        shares = is_spoiled[doubted].sum() / is_spoiled.sum(), len(doubted) / (~is_hidden).sum()
        cells = (f"{scores[name]:.3f}" for name in ("bcubed_f", "pair_f") for scores in (before, after))
        row(name_of(wordlist), *cells, *(f"{share:.0%}" for share in shares))


def calibration():
    edges = [0, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
    heading("Mean true overlap, by confidence", "list", *(f"to {edge}" for edge in edges[1:]), "mean error")
    for wordlist in *FAMILIES, OCEANIC:
        scores_of(wordlist)
        words = kinlang.open_run(STORE).words().query("COGID != ''").dropna()
        true, found, both = (
            words.groupby(["CONCEPT", *key])["ID"].transform("size")
            for key in (["COGID"], ["AUTOCOGID"], ["COGID", "AUTOCOGID"])
        )
        overlap, confidence = 2 * both / (true + found), words["AUTOCOGID_CONFIDENCE"]
        bins = np.digitize(confidence, edges[1:-1])
        error = (overlap - confidence).groupby(bins).sum().abs().sum() / len(words)
        row(name_of(wordlist), *(f"{overlap[bins == k].mean():.2f}" for k in range(6)), f"{error:.3f}")


def beside_peer(wordlist, needed):
    """`needed` is how many times as fast each method must be."""
    columns = "B-cubed F", "pairwise F", "purity", "seconds", "peak MB", "times as fast"
    heading(f"{name_of(wordlist)} beside LingPy", "tool", *columns)
    peer, ratios = measure(sys.executable, "-m", "benchmarks.lexstat", LISTS / wordlist), {}
    row("LexStat-Infomap", *figures(json.loads(peer.output)), f"{peer.seconds:.0f}", f"{peer.peak_mb:.0f}", 1)
    for method in "auto", "parsim":
        ours = run(wordlist, "--method", method, repeats=5)
        ratios[method] = peer.seconds / ours.seconds
        cost = f"{ours.seconds:.2f}", f"{ours.peak_mb:.0f}", f"{ratios[method]:.0f}"
        row(method, *figures(kinlang.evaluate(STORE)), *cost)
    for method, ratio in needed.items():
        verdict(f"{method} is {ratio} times as fast as LexStat-Infomap", ratios[method] >= ratio)


def sizes():
    simulated = Path(SCRATCH.name, "simulated.tsv")
    family = kinlang.simulate(doculects=500, concepts=1000)
    family.wordlist.to_csv(simulated, sep="\t", index=False)
    simulated.with_suffix(".nwk").write_text(family.tree)
    columns = ("words", "CLI", "peak MB", "Python", "--workers 2", "no tree", "parsim")
    heading("Seconds by size and interface", "list", *columns)
    script = "import sys, kinlang; kinlang.cognates(*sys.argv[1:3], output=sys.argv[3], overwrite=True)"
    threads = {}
    for wordlist in FORMOSAN, OCEANIC, AUSTRONESIAN, ALL, str(simulated):
        threads[wordlist] = run(wordlist, repeats=3 if wordlist in (FORMOSAN, OCEANIC) else 1)
        others = [
            measure(sys.executable, "-c", script, LISTS / wordlist, tree_of(wordlist), STORE),
            run(wordlist, "--workers", 2),
            run(wordlist, with_tree=False),
            run(wordlist, "--method", "parsim"),
        ]
        first = f"{len(kinlang.open_run(STORE).words()):,}", f"{threads[wordlist].seconds:.1f}"
        row(
            name_of(wordlist),
            *first,
            f"{threads[wordlist].peak_mb:.0f}",
            *(f"{m.seconds:.1f}" for m in others),
        )
    ratio = threads[AUSTRONESIAN].seconds / threads[OCEANIC].seconds
    verdict(f"471 languages in at most 5 times Oceanic's time ({ratio:.1f})", ratio <= 5)
    verdict("1,542 lists under 4 GB", threads[ALL].peak_mb < 4000)


def pruning():
    heading("Pruning, on Oceanic", "beam", "candidates", "B-cubed F", "pairwise F", "purity", "seconds")
    for beam, candidates in (5, 4), (10, 16), (10, 10_000), (1_000_000, 10_000):
        took = run(OCEANIC, "--method", "parsim", "--beam", beam, "--candidates", candidates)
        row(
            beam,
            candidates,
            *(f"{kinlang.evaluate(STORE)[n]:.4f}" for n in ("bcubed_f", "pair_f", "purity")),
            f"{took.seconds:.1f}",
        )


def start_up():
    heading("Start-up", "command", "seconds")
    row("`kinlang --help`", f"{measure(*KINLANG, '--help', repeats=5).seconds:.2f}")
    cold = run(FORMOSAN, with_tree=False, environment={"NUMBA_CACHE_DIR": SCRATCH.name})
    row("the first run, which compiles", f"{cold.seconds:.0f}")
    verdict("the first run takes under a minute", cold.seconds < 60)


SECTIONS = {
    "accuracy": accuracy,
    "clade": clade,
    "held-out": held_out,
    "known": known_sets,
    "calibration": calibration,
    "sizes": sizes,
    "pruning": pruning,
    "start-up": start_up,
    "quick-peer": lambda: beside_peer("test/an-45-210.tsv", {"auto": 20}),
    "oceanic-peer": lambda: beside_peer(OCEANIC, {"auto": 100, "parsim": 200}),
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    run(FORMOSAN, with_tree=False)  # These two compile the kernels.
    kinlang.reconstruct(STORE)
    run_sections(SECTIONS, __doc__, slow=["oceanic-peer"])
