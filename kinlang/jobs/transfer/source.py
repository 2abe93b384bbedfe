"""The source language: its tagged corpus, and the raw text that its own tagger labels."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from kinlang.io.corpora.passages import read_passage
from kinlang.io.corpora.shards import Assignment
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.reading import report_skipped
from kinlang.jobs.survey import RawText
from kinlang.jobs.tagging.evidence import Evidence
from kinlang.kernels.text.strings import split_lines, to_list
from kinlang.taggers.labels import Entry, Sample, Tag
from kinlang.taggers.tagger import Tagger, build_crf
from kinlang.taggers.tnt import NGrams, count_ngrams


def tag_and_count(assignment: Assignment, shared: tuple[Tagger, bool]) -> Evidence:
    evidence, (tagger, skip_invalid) = Evidence(), shared
    for shard in assignment.shards():
        passage = read_passage(shard.pieces, skip_invalid)
        evidence.skipped_bytes += passage.skipped_bytes
        tagging = tagger.apply(passage.forms, passage.sentence_start)
        tags = [tagger.tagset.tags[tag] for tag in tagging.tag.tolist()]
        entries = list(map(Entry, to_list(split_lines(tagging.forms)), tags))
        if entries:
            evidence.add_sample(shard.name, Sample(entries, tagging.tokens, passage.sentence_start), "tnt")
    return evidence


@dataclass(frozen=True)
class Source:
    sample: Sample
    columns: list[str]
    raw: Evidence = field(default_factory=Evidence)

    def with_raw_text(self, text: RawText, driver: Driver) -> "Source":
        shared = build_crf([self.sample], self.columns), text.reading.skip_invalid
        raw = driver.map_reduce(tag_and_count, driver.hold(text.plan(driver)), shared)
        report_skipped(raw.skipped_bytes)
        return Source(self.sample, self.columns, raw)

    def retagged(self, change: Callable[[Tag], Tag]) -> "Source":
        """Its words with other tags. The n-grams of the raw text are dropped."""
        raw = Counter[Entry]()
        for entry, count in self.raw.entries.items():
            raw[Entry(entry.form, change(entry.tag))] += count
        sample = self.sample.relabelled(lambda entry: Entry(entry.form, change(entry.tag)))
        return Source(sample, self.columns, Evidence(raw))

    @property
    def entries(self) -> Counter[Entry]:
        return self.sample.counts + self.raw.entries

    @property
    def ngrams(self) -> NGrams:
        return count_ngrams(self.sample) + self.raw.ngrams
