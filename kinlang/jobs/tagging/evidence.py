"""What training takes from each shard, and which columns it learns."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import numpy as np

from kinlang.collector import without_collection
from kinlang.errors import KinlangError, log
from kinlang.io.corpora.files import find_files
from kinlang.io.corpora.labelling import read_sample
from kinlang.io.corpora.options import Reading
from kinlang.io.corpora.passages import read_passage
from kinlang.io.corpora.shards import Assignment
from kinlang.io.files import Location
from kinlang.io.stores.store import digest
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.reading import Paths, as_paths, plan_corpus, report_skipped
from kinlang.jobs.tagging.sentences import check_tokens
from kinlang.taggers.labels import COLUMNS, EMPTY, TAG_COLUMNS, Entry, Sample, Tag, narrowing, numbered
from kinlang.taggers.tagger import Tagger, build_crf, build_tnt
from kinlang.taggers.tnt import NGrams, count_ngrams

TaggedSentences = Sequence[Sequence[tuple[str, str]]]

# Under this share of the words, a column's values are strays. UPOS and XPOS must be nearly full.
STRAY, FULL = 0.1, 0.9


@dataclass
class Evidence:
    """Counts that add. The CRF also needs the sentences themselves, by the name of their shard."""

    entries: Counter[Entry] = field(default_factory=Counter)
    ngrams: NGrams = field(default_factory=Counter)
    samples: dict[str, Sample] = field(default_factory=dict)
    untagged_sentences: int = 0
    skipped_bytes: int = 0

    def __add__(self, other: "Evidence") -> "Evidence":
        entries, ngrams = self.entries.copy(), self.ngrams.copy()  # Counter's own + is far slower.
        entries.update(other.entries)
        ngrams.update(other.ngrams)
        return Evidence(
            entries,
            ngrams,
            self.samples | other.samples,
            self.untagged_sentences + other.untagged_sentences,
            self.skipped_bytes + other.skipped_bytes,
        )

    @property
    def in_order(self) -> list[Sample]:
        return [sample for _, sample in sorted(self.samples.items())]

    def digest(self) -> str:
        """Of the corpus's words, labels and counts, so a copy of it elsewhere is the same input."""
        lines = (
            f"{form}\t{'|'.join(tag)}\t{lemma}\t{suffix}\t{count}"
            for (form, tag, lemma, suffix), count in self.entries.items()
        )
        return digest([sorted(lines)])

    def report(self) -> None:
        report_skipped(self.skipped_bytes)
        if self.untagged_sentences:
            log.warning("Sentences that were left out because a word has no tag: %d", self.untagged_sentences)

    def add_sample(self, name: str, sample: Sample, method: str) -> None:
        """Take in the sentences whose every word has a tag."""
        is_untagged = np.array(
            [entry.tag.upos == entry.tag.xpos == EMPTY for entry in sample.entries], np.bool_
        )
        lengths = np.diff(sample.sentence_start)
        is_whole = np.diff(np.append(0, is_untagged[sample.tokens].cumsum())[sample.sentence_start]) == 0
        self.untagged_sentences += int(np.count_nonzero(~is_whole))
        bounds = np.append(0, lengths[is_whole].cumsum()).astype(np.int32)
        sample = Sample(sample.entries, sample.tokens[np.repeat(is_whole, lengths)], bounds)
        self.entries.update(sample.counts)
        if method == "tnt":
            self.ngrams.update(count_ngrams(sample))
        else:
            self.samples[name] = sample


@without_collection()
def gather_evidence(assignment: Assignment, choices: tuple[str, bool]) -> Evidence:
    evidence, (method, skip_invalid) = Evidence(), choices
    for shard in assignment.shards():
        passage = read_passage(shard.pieces, skip_invalid)
        evidence.skipped_bytes += passage.skipped_bytes
        if passage.source is not None:
            evidence.add_sample(shard.name, read_sample(passage.source), method)
        elif len(passage.sentence_start) > 1:
            raise KinlangError(
                f"{shard.pieces[0].source.file.name} reads as raw text, which has no tags to learn. "
                "If it is tagged, name its format with --format."
            )
    return evidence


def read_evidence(
    corpus: Paths | TaggedSentences, reading: Reading, method: str, driver: Driver, output: Location | None
) -> Evidence:
    given: list[Any] = as_paths(corpus)  # type: ignore[arg-type]
    if not isinstance(given[0], str | os.PathLike):
        return _from_sentences(given, method)
    tasks = plan_corpus(find_files(given, without=[output] if output else []), reading, driver)
    return driver.map_reduce(gather_evidence, driver.hold(tasks), (method, reading.skip_invalid))


def _from_sentences(sentences: TaggedSentences, method: str) -> Evidence:
    pairs = [pair for sentence in sentences for pair in sentence]
    if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
        raise KinlangError("a training sentence is a list of (word, tag) pairs")
    check_tokens([[text for pair in sentence for text in pair] for sentence in sentences])
    entries = [Entry(word, Tag(xpos=tag)) for word, tag in pairs]
    bounds = np.cumsum([0, *filter(None, map(len, sentences))], dtype=np.int32)
    evidence = Evidence()
    evidence.add_sample("", Sample(list(dict.fromkeys(entries)), numbered(entries), bounds), method)
    return evidence


def learned_columns(learn: Sequence[str] | None) -> list[str] | None:
    """The columns that `--learn` names."""
    if learn is None:
        return None
    names = [name.strip().lower() for name in (learn.split(",") if isinstance(learn, str) else learn)]
    if not set(names) <= set(COLUMNS) or not {"upos", "xpos"} & set(names):
        raise KinlangError(f"--learn takes some of {', '.join(COLUMNS)}, with upos or xpos among them")
    return names


def shares_filled(entries: Mapping[Entry, int]) -> dict[str, float]:
    counts = np.array(list(entries.values()))
    cells = (map(attrgetter(f"tag.{name}" if name in TAG_COLUMNS else name), entries) for name in COLUMNS)
    is_filled = np.array([np.fromiter(map(EMPTY.__ne__, column), np.bool_) for column in cells])
    return dict(zip(COLUMNS, (is_filled @ counts / counts.sum()).tolist(), strict=True))


def choose_columns(entries: Mapping[Entry, int], wanted: Sequence[str] | None) -> list[str]:
    if not entries:
        raise KinlangError("the corpus has no sentence in which every word has a UPOS or XPOS tag")
    shares = shares_filled(entries)
    if wanted is not None:
        if empty := [name for name in wanted if not shares[name]]:
            raise KinlangError(f"--learn names {empty[0]}, which the corpus does not fill")
        return [name for name in COLUMNS if name in wanted]
    for name in "upos", "xpos":
        if STRAY <= shares[name] < FULL:
            raise KinlangError(
                f"only {shares[name]:.0%} of the words have {name.upper()}, "
                "as when files with different tag sets "
                "are mixed. Train on files that agree, or choose the columns with --learn."
            )
    return [name for name in COLUMNS if shares[name] >= STRAY]


@without_collection()
def build_tagger(evidence: Evidence, method: str, columns: Sequence[str]) -> Tagger:
    narrow = narrowing(columns)
    if method != "tnt":
        return build_crf([sample.relabelled(narrow) for sample in evidence.in_order], columns)
    if all(not share for name, share in shares_filled(evidence.entries).items() if name not in columns):
        return build_tnt(evidence.entries, evidence.ngrams, columns)
    tags = {tag: tag.keeping(columns) for tag in {entry.tag for entry in evidence.entries}}
    entries, ngrams = Counter[Entry](), NGrams()
    for entry, count in evidence.entries.items():
        entries[narrow(entry)] += count
    for states, count in evidence.ngrams.items():
        ngrams[tuple(state and (tags[state[0]], state[1]) for state in states)] += count
    return build_tnt(entries, ngrams, columns)
