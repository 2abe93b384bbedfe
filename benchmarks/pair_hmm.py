"""Cells a second in the pair HMM on one core, against what the core's vector units allow.

usage: python -m benchmarks.pair_hmm
"""

import re
import timeit

import numba
import numpy as np

from benchmarks.measure import data_folder, heading, row
from kinlang.io.wordlists.reading import read_wordlist
from kinlang.jobs.cognates.lexicon import encode
from kinlang.jobs.cognates.priors import prior_for
from kinlang.kernels.lanes import WIDTH, largest, spread
from kinlang.kernels.pair_hmm import SHARED, score_all_pairs
from kinlang.kernels.sound_laws import edit_tables, starting_weights

OPERATIONS_PER_CELL = 9  # The multiplications and multiply-adds in `forward`'s inner loop.


@numba.njit(inline="always")
def multiply_add(rounds, factor, chains):
    """Independent chains hide each instruction's latency. Six fit AVX2's registers, and AVX-512 needs ten."""
    a, b, c, d, e = spread(1), spread(2), spread(3), spread(4), spread(5)
    f, g, h, i, j = spread(6), spread(7), spread(8), spread(9), spread(10)
    for _ in range(rounds):
        a, b, c, d, e = a * factor + 1, b * factor + 1, c * factor + 1, d * factor + 1, e * factor + 1
        f = f * factor + 1
        if chains == 10:
            g, h, i, j = g * factor + 1, h * factor + 1, i * factor + 1, j * factor + 1
    return largest(a + b + c + d + e + f + g + h + i + j)


def peak_rate(chains, rounds=20_000_000):
    with_constant_chains = numba.njit(lambda factor: multiply_add(rounds, factor, chains))
    return rounds * chains * WIDTH / fastest(lambda: with_constant_chains(0.5))


def fastest(function):
    return min(timeit.repeat(function, number=1, repeat=6))


def main():
    limit = max(map(peak_rate, (6, 10))) / OPERATIONS_PER_CELL
    print(f"This core's multiply-add rate allows {limit / 1e9:.1f} billion cells a second.")
    heading("All pairs of words", "list", "cells", "billion cells a second", "share of the limit")
    for name in "formosan.tsv", "oceanic.tsv", "austronesian-471.tsv", "austronesian-all.tsv.gz":
        lexicon = encode(read_wordlist(data_folder() / "wordlists/abvd" / name))
        prior, concepts = prior_for(lexicon, "classes").laws, [concept.words for concept in lexicon.concepts]
        laws = edit_tables(prior, starting_weights(prior, 1))
        # Only the cells of real words count: not padding, nor the matrix's first row and column.
        cells = sum(int(np.ptp(words.start)) ** 2 for words in concepts)
        rate = cells / fastest(
            lambda laws=laws, all_words=concepts: [len(score_all_pairs(w, laws, SHARED)) for w in all_words]
        )
        row(name.partition(".")[0], f"{cells:,}", f"{rate / 1e9:.1f}", f"{rate / limit:.0%}")

    # Cached code has no assembly to show, so the kernel is compiled anew.
    fresh = numba.njit(error_model="numpy")(score_all_pairs.py_func)
    fresh(concepts[0], laws, SHARED)
    fused = re.findall(r"(?:vfmadd\d+ps|fmla)\b.*?([xyz]mm|\.4s)", fresh.inspect_asm(fresh.signatures[0]))
    print(f"\nThe assembly has {len(fused)} vector multiply-adds, on {' and '.join(set(fused))} registers.")


if __name__ == "__main__":
    main()
