"""Table 1 and Figures 4 and 5 of Hall and Klein (2011), beside our own.

usage: python -m benchmarks.paper [FOLDER FOR THE FIGURES]
"""

import sys
import tempfile
import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz.distance.Levenshtein import distance

import kinlang
from benchmarks.measure import KINLANG, heading, measure, row, verdict
from benchmarks.wordlists import FORMOSAN, LISTS, OCEANIC, name_of, tree_of
from kinlang.io.plots import new_plot, plot_curves, save_plot

MEASURES = "pair_p", "pair_r", "pair_f", "purity"
TABLE_1 = {
    (FORMOSAN, "hk10"): (0.776, 0.832, 0.800, 0.847),
    (FORMOSAN, "parsim"): (0.878, 0.710, 0.785, 0.946),
    (FORMOSAN, "combined"): (0.852, 0.813, 0.832, 0.923),
    (OCEANIC, "parsim"): (0.844, 0.621, 0.715, 0.918),
    (OCEANIC, "combined"): (0.760, 0.738, 0.749, 0.855),
}
PAPERS_EDITS = {"expert": 2.19, "found": 2.47}
ANCESTORS = {FORMOSAN: "ProtoAustronesian_280", OCEANIC: "ProtoOceanicBlust_270"}
SCRATCH = tempfile.TemporaryDirectory()


def store_of(wordlist, method):
    return Path(SCRATCH.name, f"{name_of(wordlist)}-{method}.zarr")


def table_1(folder):
    title = "Table 1: pairwise precision, recall and F, and purity"
    heading(
        title, "list", "method", "at our own stop", "at the best point", "the paper, at its best point", "s"
    )
    seconds = {}
    for wordlist in FORMOSAN, OCEANIC:
        curves = {}
        for method in "hk10", "parsim", "combined", "auto":
            store, options = store_of(wordlist, method), ["--tree", tree_of(wordlist), "--method", method]
            seconds[wordlist] = measure(*KINLANG, "cognates", LISTS / wordlist, *options, "-o", store).seconds
            curve, stop = curves[method] = kinlang.precision_recall(store), kinlang.evaluate(store)
            points = [
                [point[name] for name in MEASURES] for point in (stop, curve.loc[curve["pair_f"].idxmax()])
            ]
            cells = (
                " ".join(f"{x:.3f}" for x in point)
                for point in (*points, TABLE_1.get((wordlist, method), []))
            )
            row(name_of(wordlist), method, *cells, f"{seconds[wordlist]:.1f}")
        axes = plot_curves(curves)
        precision, recall, *_ = zip(
            *(point for key, point in TABLE_1.items() if key[0] == wordlist), strict=True
        )
        axes.plot(recall, precision, "kx", label="the paper's systems, on its own sample")
        axes.set(xlim=(0.3, 1), ylim=(0.5, 1), title=name_of(wordlist).capitalize())
        save_plot(axes, folder / f"figure-4-{name_of(wordlist)}.png")
    return seconds


def letters(form):
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", form.lower())))


def medoids(words, column):
    """Each word's guess if its set's most central modern word stood for the ancestor."""

    def central(forms):
        return min(forms, key=lambda one: sum(distance(one, other) for other in forms))

    return words["FORM"].map(letters).groupby(words[column]).transform(lambda forms: central(list(forms)))


def edits(words, guesses, ancestor):
    """For each word whose expert set the linguist reconstructs, the edits to the nearest such form."""
    given, forms = (
        pd.read_csv(LISTS / "abvd/protoforms.tsv", sep="\t", dtype=str, keep_default_na=False),
        defaultdict(list),
    )
    for word in given[given["DOCULECT"] == ancestor].itertuples():
        forms[word.COGID].append(letters(word.FORM))
    pairs = zip(words["COGID"], map(letters, guesses), strict=True)
    return np.array(
        [min(distance(guess, form) for form in forms[key]) for key, guess in pairs if key in forms]
    )


def figure_5(folder, finding_seconds):
    columns = "ancestor", "sets", "edits a word", "within one edit", "medoid", "the paper", "s"
    heading("Figure 5: edits from the linguist's reconstruction", *columns)
    axes, results = new_plot("Edits from Blust's Proto-Oceanic", "Share of words"), {}
    for wordlist, ancestor in ANCESTORS.items():
        for sets, column, options in ("expert", "COGID", ["--sets", "COGID"]), ("found", "AUTOCOGID", []):
            store = store_of(wordlist, "auto")
            took = measure(*KINLANG, "reconstruct", store, *options).seconds
            words = kinlang.open_run(store).words()
            ours, central = (
                edits(words, some, ancestor) for some in (words["PROTOFORM"], medoids(words, column))
            )
            paper, results[sets] = PAPERS_EDITS[sets] if wordlist == OCEANIC else "", (ours, took)
            figures = f"{ours.mean():.2f}", f"{(ours <= 1).mean():.0%}", f"{central.mean():.2f}"
            row(ancestor, sets, *figures, paper, f"{took:.1f}")
    heading("Share of Oceanic words by edits", "sets", *map(str, range(10)))
    for sets, (ours, _) in results.items():
        shares = np.bincount(ours, minlength=10)[:10] / len(ours)
        row(sets, *(f"{share:.2f}" for share in shares))
        axes.plot(
            shares, "o-", label=f"{sets} sets: mean {ours.mean():.2f} (the paper: {PAPERS_EDITS[sets]})"
        )
    save_plot(axes, folder / "figure-5.png", "upper right")
    verdict("1.30 edits on expert sets", results["expert"][0].mean() <= 1.30)
    verdict("1.80 edits on found sets", results["found"][0].mean() <= 1.80)
    ratio = max(took for _, took in results.values()) / finding_seconds
    verdict(f"reconstruction in at most 3 times the time of finding the sets ({ratio:.1f})", ratio <= 3)


if __name__ == "__main__":
    figures = Path(*sys.argv[1:2] or ["figures"])
    print(
        "The paper's 2009 sample of the ABVD is not to be had. Ours has its language counts, "
        "and fuller lists."
    )
    warm_up = Path(SCRATCH.name, "warm.zarr")  # Compiles the kernels.
    for method in "combined", "auto":
        kinlang.cognates(kinlang.simulate(4, 10).wordlist, output=warm_up, method=method, overwrite=True)
    kinlang.reconstruct(warm_up)
    figure_5(figures, table_1(figures)[OCEANIC])
    print(f"\nThe figures are in {figures}.")
