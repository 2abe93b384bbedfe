"""Any amount of text whose vocabulary keeps growing, made from a real sample.

Sentences are drawn from the sample. Each of its rare words gives way to a word drawn from an endless
Zipfian vocabulary, in which a word is one real word's beginning and another's end.
"""

import gzip
from collections import Counter

import numpy as np

from kinlang.kernels.text.strings import chain, from_list, stream

RARE = 2
ZIPF_EXPONENT = 1.1
COMMONEST_RANK = 300  # No made-up word is more frequent than a real word of about this rank.
SENTENCES_AT_A_TIME = 10_000


def write_text(sample, path, words):
    """Write about so many words, a sentence a line."""
    sentences = [
        line.split() for line in gzip.decompress(sample.read_bytes()).decode().split("\n") if line.split()
    ]
    counts = Counter(word for sentence in sentences for word in sentence)
    number = {word: at for at, word in enumerate(counts)}
    template = [np.array([number[word] for word in sentence]) for sentence in sentences]
    is_rare = np.array([count <= RARE and word[-1] not in ".,?!" for word, count in counts.items()])
    rare = [word for word, chosen in zip(counts, is_rare, strict=True) if chosen]
    heads = chain([from_list(list(counts)), from_list([word[: len(word) // 2] for word in rare])])
    tails = from_list(["", *(word[len(word) // 2 :] for word in rare)])
    dice = np.random.default_rng(0)
    with open(path, "wb") as file:
        while words > 0:
            drawn = [template[k] for k in dice.integers(len(template), size=SENTENCES_AT_A_TIME)]
            tokens = np.concatenate(drawn)
            rank = np.minimum(
                COMMONEST_RANK * (1 + dice.pareto(ZIPF_EXPONENT - 1, len(tokens))), 2.0**62
            ).astype(np.uint64)
            scrambled = (rank * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(8)).astype(np.int64)
            head = np.where(is_rare[tokens], len(counts) + scrambled % len(rare), tokens)
            tail = np.where(is_rare[tokens], 1 + scrambled // len(rare) % len(rare), 0)
            ends_line = np.zeros(len(tokens), int)
            ends_line[np.cumsum(list(map(len, drawn))) - 1] = 1
            file.writelines(
                stream(heads.take(head), tails.take(tail), from_list([" ", "\n"]).take(ends_line))
            )
            words -= len(tokens)
