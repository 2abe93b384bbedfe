"""The accuracy and speed of the cognate job.

usage: python -m benchmarks.cognates [SECTION ...]

Without a section, all but `oceanic-peer` run: that one takes LingPy about half an hour.
"""

import json
import sys
import tempfile
from pathlib import Path

import kinlang
from benchmarks.measure import KINLANG, heading, measure, row, run_sections, verdict
from benchmarks.wordlists import ALL, AUSTRONESIAN, DEV, FAMILIES, LISTS, OCEANIC, name_of, tree_of

SCRATCH = tempfile.TemporaryDirectory()
STORE = Path(SCRATCH.name, "run.zarr")


def run(wordlist, *options, with_tree=True, **how):
    tree = ["--tree", tree_of(wordlist)] if with_tree and tree_of(wordlist) else []
    return measure(*KINLANG, "cognates", LISTS / wordlist, *tree, "-o", STORE, "--overwrite", *options, **how)


def figures(scores, *names):
    return [f"{scores[name]:.3f}" for name in names or ("bcubed_f", "pair_f", "purity")]


def accuracy():
    columns = (
        "B-cubed F",
        "pairwise P",
        "pairwise R",
        "pairwise F",
        "purity",
        "B-cubed F, built tree",
        "paper's start",
    )
    heading("Accuracy", "list", "use", *columns)
    for wordlist in [*DEV, *FAMILIES, OCEANIC, AUSTRONESIAN]:
        run(wordlist)
        cells = figures(kinlang.evaluate(STORE), "bcubed_f", "pair_p", "pair_r", "pair_f", "purity")
        for options, with_tree in ([], False), (["--start", "paper"], True):
            run(wordlist, *options, with_tree=with_tree)
            cells += figures(kinlang.evaluate(STORE), "bcubed_f")
        row(name_of(wordlist), "dev" if wordlist in DEV else "test", *cells)


def beside_peer(wordlist):
    heading(
        f"{name_of(wordlist)} beside LingPy",
        "tool",
        "B-cubed F",
        "pairwise F",
        "purity",
        "seconds",
        "peak MB",
    )
    ours, scores = run(wordlist, repeats=5), kinlang.evaluate(STORE)
    row("kinlang", *figures(scores), f"{ours.seconds:.2f}", f"{ours.peak_mb:.0f}")
    peer = measure(sys.executable, "-m", "benchmarks.lexstat", LISTS / wordlist)
    row("LexStat-Infomap", *figures(json.loads(peer.output)), f"{peer.seconds:.0f}", f"{peer.peak_mb:.0f}")
    print(f"\nkinlang is {peer.seconds / ours.seconds:.0f} times as fast")
    return scores, peer.seconds / ours.seconds


def oceanic_peer():
    scores, ratio = beside_peer(OCEANIC)
    verdict("B-cubed F of 0.69 with purity of 0.85", scores["bcubed_f"] >= 0.69 and scores["purity"] >= 0.85)
    verdict("200 times as fast as LexStat-Infomap", ratio >= 200)


def sizes():
    simulated = Path(SCRATCH.name, "simulated.tsv")
    family = kinlang.simulate(doculects=500, concepts=1000)
    family.wordlist.to_csv(simulated, sep="\t", index=False)
    simulated.with_suffix(".nwk").write_text(family.tree)
    columns = "words", "CLI", "peak MB", "Python", "--workers 2", "no tree", "evaluate", "export"
    heading("Seconds by size and interface", "list", *columns)
    script = "import sys, kinlang; kinlang.cognates(*sys.argv[1:3], output=sys.argv[3], overwrite=True)"
    threads = {}
    for wordlist in "abvd/formosan.tsv", OCEANIC, AUSTRONESIAN, ALL, str(simulated):
        threads[wordlist] = run(wordlist, repeats=3)
        others = [
            measure(sys.executable, "-c", script, LISTS / wordlist, tree_of(wordlist), STORE),
            run(wordlist, "--workers", 2),
            run(wordlist, with_tree=False),
            measure(*KINLANG, "evaluate", STORE),
            measure(*KINLANG, "export", STORE, "-o", STORE.with_suffix(".tsv")),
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
        took = run(OCEANIC, "--beam", beam, "--candidates", candidates)
        row(
            beam,
            candidates,
            *(f"{kinlang.evaluate(STORE)[n]:.4f}" for n in ("bcubed_f", "pair_f", "purity")),
            f"{took.seconds:.1f}",
        )


def start_up():
    heading("Start-up", "command", "seconds")
    row("`kinlang --help`", f"{measure(*KINLANG, '--help', repeats=5).seconds:.2f}")
    cold = run("abvd/formosan.tsv", with_tree=False, environment={"NUMBA_CACHE_DIR": SCRATCH.name})
    row("the first run, which compiles", f"{cold.seconds:.0f}")
    verdict("the first run takes under a minute", cold.seconds < 60)


SECTIONS = {
    "accuracy": accuracy,
    "sizes": sizes,
    "pruning": pruning,
    "start-up": start_up,
    "quick-peer": lambda: beside_peer("test/an-45-210.tsv"),
    "oceanic-peer": oceanic_peer,
}

if __name__ == "__main__":
    run("abvd/formosan.tsv", with_tree=False)  # Compiles the kernels.
    run_sections(SECTIONS, __doc__, slow=["oceanic-peer"])
