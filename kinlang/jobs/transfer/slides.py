"""Reddy and Sharoff's four cross-language models: TnT, with the source's transitions."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from kinlang.errors import KinlangError
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.transfer.resources import Resources
from kinlang.jobs.transfer.source import Source
from kinlang.kernels.text.strings import as_chars
from kinlang.linguistics.scripts import is_wx, romanise
from kinlang.taggers.labels import Tagset
from kinlang.taggers.lexicon import Lexicon
from kinlang.taggers.tagger import Tagger, build_tnt
from kinlang.taggers.tnt import Tnt
from kinlang.taggers.transfer.counts import count_by_tag, count_tags
from kinlang.taggers.transfer.lookalikes import Lookalikes
from kinlang.taggers.transfer.text import kind_of

WORDS_PER_TASK = 20_000
FEWEST_TOKENS = 8  # A rarer word counts as this many, so that whole counts can hold its tags' shares.


def _keys(forms: Sequence[str], wx: bool) -> list[str]:
    """Spellings. A symbol has none, and is spelt so as to be nearest to itself, and next to its kind."""
    return [
        spelling or f"#{kind_of(form, spelling)}{form[:3]}"
        for form, spelling in zip(forms, romanise(forms, wx), strict=True)
    ]


def match_neighbours(forms: str, shared: tuple[Lookalikes, bool]) -> list[sparse.csr_array]:
    source, wx = shared
    return [source.nearest_tags(_keys(forms.split("\n"), wx))]


def from_neighbours(source: Source, vocabulary: Mapping[str, int], driver: Driver) -> Tagger:
    """Model 1: each word takes the tags of its nearest source words."""
    entries, words = source.entries, list(vocabulary)
    tags = sorted(count_tags(entries))
    forms, counts = count_by_tag(entries, tags)
    shared = Lookalikes.of(_keys(forms, is_wx(forms)), counts), is_wx(words)
    parts = ["\n".join(words[at : at + WORDS_PER_TASK]) for at in range(0, len(words), WORDS_PER_TASK)]
    found = sparse.vstack(driver.map_reduce(match_neighbours, driver.hold(parts), shared), "csr")
    found.sort_indices()
    found = found.tocoo()
    tokens = np.maximum(np.fromiter(vocabulary.values(), np.int64), FEWEST_TOKENS)
    count = np.rint(found.data * tokens[found.row]).astype(np.int64)
    if not (is_kept := count > 0).any():
        raise KinlangError("no word of the text resembles a word of the source corpus")
    (kept_words, word), (kept_tags, tag) = (
        np.unique(numbers[is_kept], return_inverse=True) for numbers in (found.row, found.col)
    )
    lines = "".join(f"{words[at]}\n" for at in kept_words.tolist())
    lexicon = Lexicon(as_chars(lines.encode()), np.column_stack([word, tag, count[is_kept]]))
    tagset = Tagset([tags[at] for at in kept_tags], source.columns)
    return Tagger(tagset, lexicon, Tnt.from_counts(source.ngrams, tagset), {})


def from_resources(source: Source, target: Resources) -> Tagger:
    """Models 2 to 4. A word's possible tags count once each, and so are uniform."""
    entries, ngrams = target.entries, source.ngrams
    sample = source.sample
    if target.counterparts is not None:
        sample, ngrams = (
            source.retagged(target.counterparts.likeliest).sample,
            target.counterparts.redraw(ngrams),
        )
    # Few lexicons list punctuation and numbers, which are the same in both languages.
    known = {entry.form for entry in entries}
    for entry, count in sample.counts.items():
        if entry.form not in known and not any(map(str.isalpha, entry.form)):
            entries[entry] = count
    return build_tnt(entries, ngrams, target.columns)
