"""What is known of the target's tags, if anything: from analyses, a lexicon, or tagged text."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kinlang.errors import KinlangError, log
from kinlang.io.corpora.files import find_files
from kinlang.io.corpora.formats import is_corpus
from kinlang.io.corpora.options import Reading
from kinlang.io.files import Location, suffix_of
from kinlang.io.lexicons import read_analyses, read_lexicon
from kinlang.io.tables import SPREADSHEETS
from kinlang.io.tnt_files import read_tnt_lexicon
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.reading import Paths
from kinlang.jobs.tagging.evidence import Evidence, TaggedSentences, choose_columns, read_evidence
from kinlang.jobs.transfer.source import Source
from kinlang.taggers.labels import TAG_COLUMNS, Entry, Sample, Tag, narrowing
from kinlang.taggers.transfer.analyses import fields_of, tags_for
from kinlang.taggers.transfer.counts import count_tags, look_up_keys
from kinlang.taggers.transfer.tagsets import Counterparts, check_fit


@dataclass(frozen=True)
class Resources:
    columns: list[str]  # of the model
    possible: list[Entry]  # each word with each tag that it may have
    tagged: Sample
    counterparts: Counterparts | None  # where the target has tags of its own
    words: Mapping[str, Collection[str]]  # of each resource, by its name

    @property
    def entries(self) -> Counter[Entry]:
        return Counter(self.possible) + self.tagged.counts

    def report_coverage(self, vocabulary: Mapping[str, int]) -> None:
        for name, words in self.words.items():
            counts = np.array([count * any(map(str.isalpha, word)) for word, count in vocabulary.items()])
            is_known = np.isin(look_up_keys(vocabulary), look_up_keys(words))
            shares = (100 * some[is_known].sum() / max(some.sum(), 1) for some in (counts, counts > 0))
            log.info("%s covers %.1f%% of the text's words, and %.1f%% of its different words", name, *shares)


def read_both(
    corpus: Paths | TaggedSentences,
    analyses: Location | None,
    lexicon: Location | None,
    tagged: Paths | TaggedSentences | None,
    learn: Sequence[str] | None,
    reading: Reading,
    driver: Driver,
    output: Location | None,
) -> tuple[Source, Resources]:
    """The source corpus and the target's resources, with only the columns that they can share."""
    source = read_evidence(corpus, reading, "auto", driver, output)
    text = Evidence() if tagged is None else read_evidence(tagged, reading, "auto", driver, output)
    possible = [] if lexicon is None else _lexicon_entries(lexicon, source, reading, driver)
    given = {"--lexicon": Counter(possible)} if lexicon is not None else {}
    given |= {"--tagged": text.entries} if tagged is not None else {}
    own, columns = _reconcile(source, learn, given)
    source_sample, target_sample = (
        Sample.joined([sample.relabelled(narrowing(kept)) for sample in evidence.in_order])
        for evidence, kept in ((source, own), (text, columns))
    )
    source.report()
    text.report()

    possible = sorted(set(map(narrowing([name for name in columns if name in TAG_COLUMNS]), possible)))
    target_tags = count_tags(Counter(possible) + target_sample.counts)
    counterparts = Counterparts(target_tags, columns) if given else None
    if analyses is not None:
        analysed = _analysed_entries(analyses, sorted(count_tags(source_sample.counts)))
        given["--analyses"] = Counter(analysed)
        if counterparts is not None:
            analysed = [Entry(form, counterparts.likeliest(tag)) for form, tag, *_ in analysed]
        possible = sorted({*possible, *analysed})
    words = {name: {entry.form for entry in entries} for name, entries in given.items()}
    return Source(source_sample, own), Resources(columns, possible, target_sample, counterparts, words)


def _lexicon_entries(location: Location, source: Evidence, reading: Reading, driver: Driver) -> list[Entry]:
    """From a table, from TnT's lexicon, or from a tagged corpus."""
    if suffix_of(location) == ".lex":
        return list(read_tnt_lexicon(location)[0])
    files = find_files([location])
    if suffix_of(location) not in SPREADSHEETS and (len(files) > 1 or is_corpus(files[0])):
        return list(read_evidence(location, reading, "auto", driver, None).entries)
    tags = {entry.tag for entry in source.entries}
    return read_lexicon(
        location, {name: {tag.keeping([name]).main for tag in tags} for name in ("upos", "xpos")}
    )


def _analysed_entries(location: Location, tags: Sequence[Tag]) -> list[Entry]:
    """Each word with every one of `tags` that its analyses allow."""
    pairs, meanings = read_analyses(location)
    if not {name for tag in tags for name in fields_of(tag)} & set().union(*meanings.values()):
        raise KinlangError(
            f"the tag sets do not fit: the source's tags, such as {tags[0].main}, have none of the fields of "
            f"the analyses in {location}, such as {pairs[0][1]}. Use a source corpus with compound tags or "
            "with UPOS and FEATS, or give each word's tags with --lexicon."
        )
    allowed = dict(zip(meanings, tags_for(list(meanings.values()), tags), strict=True))
    return [Entry(word, tag) for word, analysis in dict.fromkeys(pairs) for tag in allowed[analysis]]


def _reconcile(
    source: Evidence, learn: Sequence[str] | None, given: Mapping[str, Mapping[Entry, int]]
) -> tuple[list[str], list[str]]:
    """The columns to read from the source, and those of the model, which the target's resources decide."""
    own = [name for name in choose_columns(source.entries, None if given else learn) if name in TAG_COLUMNS]
    columns: list[str] | None = None
    for name, entries in given.items():
        theirs = choose_columns(entries, learn)
        if name == "--lexicon":
            # Lemmas and suffixes come from tagged text alone.
            theirs = [column for column in theirs if column in TAG_COLUMNS]
        columns = [c for c in theirs if columns is None or c in columns or c not in TAG_COLUMNS]
        # The main tag, which links the languages, is UPOS wherever there is one.
        if "upos" not in own or "upos" not in columns:
            if "xpos" not in own or "xpos" not in columns:
                raise KinlangError(
                    f"the tag sets do not fit: the source corpus fills {', '.join(own).upper()}, and {name} "
                    f"fills {', '.join(theirs).upper()}. All need UPOS, or all XPOS. If a column was "
                    "misread, name the columns with --fields."
                )
            own, columns = ([column for column in some if column != "upos"] for some in (own, columns))
    for name, entries in given.items():
        tags = Counter[Tag]()
        for tag, count in count_tags(entries).items():
            tags[tag.keeping(columns or own)] += count
        check_fit((tag.keeping(own) for tag in count_tags(source.entries)), tags, name)
    return own, columns or own
