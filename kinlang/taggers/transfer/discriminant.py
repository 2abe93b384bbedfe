"""Linear discriminant analysis of an encoder's word vectors. Its statistics add, so it is fitted in one pass.

Each main tag is a Gaussian, and all share one covariance. Each language is centred on its own mean.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Flags, Floats, Ints
from kinlang.kernels.transfer.posteriors import add_rows
from kinlang.taggers.labels import Tag, numbered

SHRINKAGE = 0.1  # of each dimension's variance is added to the covariance
TAG_SMOOTHING = 5  # A full tag's mean starts as this many words at its main tag's mean.


@dataclass(frozen=True)
class Moments:
    counts: Doubles  # (tags,)
    sums: Doubles  # (tags, D)
    products: Doubles  # (D, D)

    @classmethod
    def of(cls, vectors: Floats, tag: Ints, tags: int) -> "Moments":
        sums, products = add_rows(vectors, tag, tags), vectors.T @ vectors
        return cls(np.bincount(tag, minlength=tags).astype(float), sums.astype(float), products.astype(float))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.counts + other.counts, self.sums + other.sums, self.products + other.products)

    @property
    def mean(self) -> Doubles:
        return np.asarray(self.sums.sum(axis=0) / self.counts.sum())


class Discriminant(NamedTuple):
    weights: Floats  # (D, main tags + tags)
    bias: Floats
    main_of_tag: Ints

    def label(self, vectors: Floats, allowed: Flags) -> Ints:
        """The best main tag that has an `allowed` (vectors, tags) tag, and then the best of those."""
        mains, scores = len(self.bias) - len(self.main_of_tag), vectors @ self.weights + self.bias
        main = self.main_of_tag[np.where(allowed, scores[:, self.main_of_tag], -np.inf).argmax(axis=1)]
        open_tags = allowed & (self.main_of_tag == main[:, None])
        return np.where(open_tags, scores[:, mains:], -np.inf).argmax(axis=1).astype(np.int32)


def fit_discriminant(source: Moments, tags: Sequence[Tag], target_mean: Doubles) -> Discriminant:
    main_of_tag, total = numbered(tag.main for tag in tags), source.counts.sum()
    member = np.eye(main_of_tag.max() + 1)[main_of_tag].T
    sums = source.sums - np.outer(source.counts, source.mean)
    main_counts = member @ source.counts
    main_means = member @ sums / np.maximum(main_counts, 1)[:, None]
    tag_means = (sums + TAG_SMOOTHING * main_means[main_of_tag]) / (source.counts + TAG_SMOOTHING)[:, None]

    covariance = source.products / total - np.outer(source.mean, source.mean)
    within = covariance - main_means.T @ (main_means * main_counts[:, None]) / total
    means = np.vstack([main_means, tag_means])
    weights = np.linalg.solve(within + np.diag(SHRINKAGE * np.diag(covariance) + 1e-6), means.T)
    # A tag that the source lacks is chosen only where nothing else is allowed.
    counts = np.append(main_counts, source.counts)
    log_prior = np.where(counts > 0, np.log(np.maximum(counts, 1)), -1e6)
    bias = log_prior - ((means / 2 + target_mean) * weights.T).sum(axis=1)
    return Discriminant(weights.astype(np.float32), bias.astype(np.float32), main_of_tag)
