"""Tag sentences that are already in memory."""

from collections.abc import Sequence

import numpy as np

from kinlang.errors import KinlangError
from kinlang.io.corpora.formats import split_raw
from kinlang.io.stores.tagged_corpus import TaggedShard
from kinlang.kernels.arrays import Ints, Longs
from kinlang.kernels.text.strings import NEWLINE, Strings, as_chars, split_lines
from kinlang.taggers.tagger import Tagger

Sentences = Sequence[str] | Sequence[Sequence[str]]


def check_tokens(sentences: Sequence[Sequence[str]]) -> None:
    for number, sentence in enumerate(sentences):
        if not all(
            isinstance(token, str) and token and "\n" not in token and "\t" not in token for token in sentence
        ):
            raise KinlangError(
                f"sentence {number}: a token must be text, not empty, and without tabs or line breaks"
            )


def _tokens(sentences: Sentences) -> tuple[Strings, Longs]:
    """The tokens, and how many each sentence has."""
    if texts := [sentence for sentence in sentences if isinstance(sentence, str)]:
        if len(texts) < len(sentences):
            raise KinlangError("give every sentence as a string, or every sentence as a list of tokens")
        text = as_chars("".join(sentence.replace("\n", " ") + "\n" for sentence in texts).encode())
        forms = split_raw(text, "lines")[0]
        return forms, np.diff(np.searchsorted(forms.start, np.flatnonzero(text == NEWLINE)), prepend=0)
    lengths = np.array(list(map(len, sentences)), np.int64)
    try:
        joined = "\n".join([*map("\n".join, filter(len, sentences)), ""])
    except TypeError:
        joined = "\t"
    forms = split_lines(as_chars(joined.encode()))
    if "\t" in joined or len(forms.start) != lengths.sum() or (forms.start == forms.end).any():
        check_tokens(sentences)
    return forms, lengths


def tag_sentences(tagger: Tagger, sentences: Sentences) -> TaggedShard:
    """Sentences keep their numbers, so an empty one has no rows but is counted."""
    forms, lengths = _tokens(sentences)
    sentence_start: Ints = np.append(0, lengths.cumsum()).astype(np.int32)
    return TaggedShard(tagger.tagset, tagger.suffixes, tagger.apply(forms, sentence_start), sentence_start)
