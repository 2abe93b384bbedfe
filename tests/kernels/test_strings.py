import unicodedata

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kinlang.kernels.hashing import ABSENT, build_table, find_all
from kinlang.kernels.text.strings import from_list, intern, number_pairs, paste, stream, to_list
from kinlang.kernels.text.vocabulary import make_vocabulary
from kinlang.taggers.labels import numbered

words = st.lists(st.text("abಕಿ", max_size=3))


@given(words)
def test_interning_numbers_strings_as_they_first_appear(texts):
    numbers, firsts = intern(from_list(texts))
    assert numbers.tolist() == numbered(texts).tolist()
    assert [texts[first] for first in firsts] == list(dict.fromkeys(texts))


def test_interning_survives_the_growth_of_its_table():
    texts = list(map(str, np.random.default_rng(0).integers(50_000, size=100_000)))
    assert intern(from_list(texts))[0].tolist() == numbered(texts).tolist()


@given(words)
def test_pasting_joins_row_by_row(texts):
    columns = from_list(texts), "-", from_list(texts[::-1])
    expected = [f"{left}-{right}" for left, right in zip(texts, texts[::-1], strict=True)]
    assert to_list(paste(*columns)) == expected
    assert b"".join(chunk.tobytes() for chunk in stream(*columns)).decode() == "".join(expected)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3))))
def test_pairs_are_numbered_as_they_first_appear(pairs):
    first, second = np.array(pairs, np.int32).reshape(-1, 2).T.copy()
    numbers, *halves = number_pairs(first, second, 4)
    assert numbers.tolist() == numbered(pairs).tolist()
    assert list(zip(*halves, strict=True)) == list(dict.fromkeys(pairs))


def test_a_table_finds_its_keys_and_no_others():
    keys = np.random.default_rng(0).integers(2**64, size=2000, dtype=np.uint64)
    assert find_all(build_table(keys[:1000]), keys).tolist() == [*range(1000), *[ABSENT] * 1000]


@given(st.lists(st.text("aAÅe\u0301\u0323\u200c\u200dಕ\u0cc6\u0cc2\u0cd5ೋक\u093c\u094d\u0958", max_size=5)))
def test_keys_are_normalised_and_forms_are_kept(forms):
    vocabulary = make_vocabulary("".join(f"{form}\n" for form in forms))
    keys = [unicodedata.normalize("NFC", form.replace("\u200c", "").replace("\u200d", "")) for form in forms]
    assert to_list(vocabulary.forms) == forms
    assert to_list(vocabulary.keys) == keys
    assert numbered(vocabulary.hash).tolist() == numbered(keys).tolist()
    assert numbered(vocabulary.lower_hash).tolist() == numbered(map(str.lower, keys)).tolist()
