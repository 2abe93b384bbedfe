"""How well one partition of words agrees with another."""

import numpy as np

from kinlang.kernels.arrays import Longs


def score_partition(expert: Longs, found: Longs) -> dict[str, float]:
    """B-cubed (averaged over words), pairwise (over all pairs of words) and purity.

    Both arrays give each word a set number from 0 up.
    """
    cells, shared = np.unique(expert * (found.max() + 1) + found, return_counts=True)
    cell_expert, cell_found = np.divmod(cells, found.max() + 1)
    expert_sizes, found_sizes = np.bincount(expert), np.bincount(found)
    largest_share = np.zeros_like(found_sizes)
    np.maximum.at(largest_share, cell_found, shared)

    def pairs(sizes: Longs) -> int:
        return int((sizes * (sizes - 1) // 2).sum())

    def with_f(name: str, precision: float, recall: float) -> dict[str, float]:
        harmonic = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
        return {f"{name}_p": float(precision), f"{name}_r": float(recall), f"{name}_f": float(harmonic)}

    bcubed = (
        (shared**2 / sizes).sum() / len(found)
        for sizes in (found_sizes[cell_found], expert_sizes[cell_expert])
    )
    pairwise = (pairs(shared) / max(pairs(sizes), 1) for sizes in (found_sizes, expert_sizes))
    return (
        with_f("bcubed", *bcubed)
        | with_f("pair", *pairwise)
        | {"purity": float(largest_share.sum() / len(found))}
    )
