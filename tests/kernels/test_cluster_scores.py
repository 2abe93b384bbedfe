from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinlang.kernels.cluster_scores import score_partition


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=25))
def test_scores_follow_their_definitions(words):
    expert, found = map(np.array, zip(*words, strict=True))
    agreeing = sum(one == other for one, other in combinations(words, 2))
    expected = {"purity": sum(max(Counter(expert[found == f]).values()) for f in set(found)) / len(words)}
    for name, sets in ("p", found), ("r", expert):
        shares = [words.count(word) / (sets == own).sum() for word, own in zip(words, sets, strict=True)]
        expected[f"bcubed_{name}"] = np.mean(shares)
        expected[f"pair_{name}"] = agreeing / max(sum(a == b for a, b in combinations(sets, 2)), 1)
    for name in "bcubed", "pair":
        precision, recall = expected[f"{name}_p"], expected[f"{name}_r"]
        expected[f"{name}_f"] = 2 * precision * recall / (precision + recall) if precision else 0
    assert score_partition(expert, found) == pytest.approx(expected)
