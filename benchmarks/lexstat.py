"""The peer: LingPy's LexStat with Infomap, at the threshold of List, Greenhill and Gray (2017).

usage: python -m benchmarks.lexstat WORDLIST.tsv

Prints the scores as JSON. LingPy segments the forms itself where the list has no TOKENS.
"""

import csv
import json
import logging
import sys

import lingpy
import pandas as pd

from kinlang.kernels.cluster_scores import score_partition


def tokens_of(word):
    """None for a word that LingPy cannot read. It is scored as a set of its own."""
    try:
        given = getattr(word, "TOKENS", "").split()
        tokens = given or lingpy.ipa2tokens(word.FORM.lower().replace(" ", "_"))
        lingpy.tokens2class(tokens, "sca")
    except (ValueError, IndexError):
        return None
    return tokens


def main(path):
    logging.disable()
    words = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, na_filter=False)
    words.index += 1
    readable = {
        word.Index: [word.DOCULECT, word.CONCEPT, "".join(tokens), tokens]
        for word in words.itertuples()
        if (tokens := tokens_of(word))
    }
    peer = lingpy.LexStat({0: ["doculect", "concept", "ipa", "tokens"], **readable})
    peer.get_scorer()
    peer.cluster(method="lexstat", cluster_method="infomap", threshold=0.55, ref="found")
    words["FOUND"] = [peer[row, "found"] if row in readable else -row for row in words.index]
    judged = words[~words["COGID"].isin(["", "0"])]
    expert, found = (judged.groupby(["CONCEPT", name]).ngroup().to_numpy() for name in ("COGID", "FOUND"))
    print(json.dumps(score_partition(expert, found)))


if __name__ == "__main__":
    main(sys.argv[1])
