"""The default tagger: a CRF on affix and context features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kinlang.kernels.arrays import Floats, Hashes, Ints, cut_longer
from kinlang.kernels.hashing import build_table, find_all
from kinlang.kernels.lanes import WIDTH
from kinlang.kernels.rows import IMPOSSIBLE
from kinlang.kernels.tagging.crf import CrfTables, decode_crf
from kinlang.kernels.tagging.crf_training import Learning, Schedule, TrainingSet, train_epoch
from kinlang.kernels.tagging.features import NO_FEATURE, all_features
from kinlang.kernels.text.vocabulary import Vocabulary
from kinlang.taggers.labels import EMPTY, Tag, numbered
from kinlang.taggers.lexicon import Lexicon

SCHEDULE = Schedule(rate=1.0, pair_rate=0.3, dropout=0.15, word_share=0.5, beam=8.0, most_tags=8)
EPOCHS = 10
GUESSED_TOKENS = 600_000  # A machine's labels are consistent, so they get fewer epochs past this many steps.
GUESS_TRUST = 0.4  # What was learned from them shrinks by this before true labels follow.
GUESS_SHARPNESS, LEAST_GUESSED_WEIGHT = 2, 0.3  # for a model that has learned from nothing else
DAMPING = 50.0  # AdaGrad's sums of squares start here.
FIELD_PACE = 0.3  # A compound tag's many fields would otherwise outvote its main tag.
MOST_PARTS = 128
MOST_WEIGHTS = 1 << 27  # Past this the rarest features go, which holds training to about 1 GB.
LONGEST_STRETCH = 1000  # tokens of a sentence that one step learns from
BEAM, MOST_TAGS = 6.0, 8


@dataclass(frozen=True)
class Crf:
    """See `CrfTables` for the arrays."""

    features: Hashes
    weights: NDArray[np.int8]
    unit: Floats  # (1,)
    parts: Ints
    bias: Floats
    transition: Floats

    @cached_property
    def tables(self) -> CrfTables:
        table, unit = build_table(self.features), float(self.unit[0])
        return CrfTables(table, self.weights, unit, self.parts, self.bias, self.transition, BEAM, MOST_TAGS)

    def decode(self, lexicon: Lexicon, words: Vocabulary, tokens: Ints, sentence_start: Ints) -> Ints:
        return decode_crf(self.tables, words, tokens, sentence_start)


def fit_crf(
    tags: Sequence[Tag], lexicon: Lexicon, entries: Ints, sentence_start: Ints, guessed: int = 0
) -> Crf:
    """Fit to sentences whose tokens are entries of the lexicon.

    The first `guessed` tokens have a machine's labels. They are learned first, and the rest corrects them.
    """
    sentence_start = cut_longer(sentence_start, LONGEST_STRETCH)
    word, tag = lexicon.word[entries], lexicon.tag[entries]
    parts = _parts(tags, np.bincount(tag, minlength=len(tags)).tolist())
    width = _whole_vectors(parts.max() + 1)

    own, context = all_features(lexicon.vocabulary, word, sentence_start)
    features = _choose_features(own, context, MOST_WEIGHTS // width)
    table = build_table(features)
    word_rows, context_rows = (find_all(table, keys.ravel()).reshape(keys.shape) for keys in (own, context))
    data = TrainingSet(word_rows, context_rows, word, tag, sentence_start)

    after, before = _views(tags)
    bias = np.where(np.arange(parts.shape[1]) < len(tags), 0, IMPOSSIBLE).astype(np.float32)
    weights, pairs = (
        np.zeros((len(features), width), np.float32),
        np.zeros(after.max() + len(after), np.float32),
    )
    pace = np.where(np.arange(width) <= len({tag.main for tag in tags}), 1, FIELD_PACE).astype(np.float32)
    pace[0] = 0
    shuffler = np.random.RandomState(0)  # NumPy promises never to change this generator's draws.
    border = np.searchsorted(sentence_start, guessed)
    for sentences, epochs in (
        (np.arange(border), int(np.clip(GUESSED_TOKENS // max(guessed, 1), 2, EPOCHS))),
        (np.arange(border, len(sentence_start) - 1), EPOCHS),
    ):
        if not len(sentences):
            continue
        for array in weights, pairs, bias[: len(tags)]:
            array *= GUESS_TRUST
        squares = [np.full(len(array), DAMPING, np.float32) for array in (weights, bias, pairs)]
        model = Learning(weights, squares[0], bias, squares[1], pairs, squares[2], parts, after, before, pace)
        for epoch in range(epochs):
            left = 1 - epoch / epochs
            plan = SCHEDULE._replace(rate=SCHEDULE.rate * left, pair_rate=SCHEDULE.pair_rate * left)
            train_epoch(model, plan, data, shuffler.permutation(sentences), epoch)

    if guessed == len(entries):  # A surer model keeps fewer tags for each word, and so runs faster.
        for array in weights, pairs, bias[: len(tags)]:
            array *= GUESS_SHARPNESS
    unit = np.array([max(weights.max(), -weights.min(), 1e-6) / 127], np.float32)
    weights /= unit
    rounded = np.rint(weights, out=weights).astype(np.int8)
    used = np.abs(rounded).max(axis=1) * unit > (LEAST_GUESSED_WEIGHT if guessed == len(entries) else 0)
    transition = sum(pairs[into[:, None] + out_of] for into, out_of in zip(after.T, before.T, strict=True))
    return Crf(features[used], rounded[used], unit, parts, bias, np.asarray(transition))


def _whole_vectors(count: int) -> int:
    return -(-int(count) // WIDTH) * WIDTH


def _choose_features(own: Hashes, context: Hashes, most: int) -> Hashes:
    """The commonest come first, so that their rows share the cache."""
    keys, counts = np.unique(np.append(own[own != NO_FEATURE], context), return_counts=True)
    return keys[np.argsort(-counts, kind="stable")[:most]]


def _parts(tags: Sequence[Tag], counts: Sequence[int]) -> Ints:
    """A tag's parts are its main tag, the values of its fields and, if it is common, itself."""
    owners: dict[object, list[int]] = {}
    for number, tag in enumerate(tags):
        positions = tag.xpos.split("|") if "|" in tag.xpos and tag.feats == EMPTY else [tag.compound[0]]
        for part in ("main", tag.main), *tag.fields.items(), *enumerate(positions), number:
            owners.setdefault(part, []).append(number)
    mains = [
        tuple(members) for part, members in owners.items() if isinstance(part, tuple) and part[0] == "main"
    ]

    def commonest(groups: Sequence[tuple[int, ...]]) -> list[tuple[int, ...]]:
        return sorted(groups, key=lambda members: -sum(counts[number] for number in members))

    # Parts that belong to the same tags are one part. Every main tag is kept.
    distinct = list(dict.fromkeys(mains + commonest(list(map(tuple, owners.values())))))
    slots: list[list[int]] = [[] for _ in tags]
    for part, members in enumerate(distinct[: max(MOST_PARTS - 1, len(mains))], 1):
        for number in members:
            slots[number].append(part)
    table = np.zeros((max(map(len, slots)), _whole_vectors(len(tags))), np.int32)
    for number, own in enumerate(slots):
        table[: len(own), number] = own
    return table


def _views(tags: Sequence[Tag]) -> tuple[Ints, Ints]:
    """Transitions are scored between whole tags, between main tags, and across the two."""
    whole, main = numbered([*tags, None]), numbered([*(tag.main for tag in tags), None])
    views = [(whole, whole)]
    if main.max() < whole.max():
        views += [(main, main), (whole, main), (main, whole)]
    after, offset = [], 0
    for into, out_of in views:
        after.append(offset + into * (out_of.max() + 1))
        offset += (into.max() + 1) * (out_of.max() + 1)
    return np.column_stack(after).astype(np.int32), np.column_stack([out_of for _, out_of in views])
