import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinlang.linguistics.scripts import LONGEST_SPELLING, is_wx, romanise


@pytest.mark.parametrize(
    ("word", "spelling"),
    [
        ("ಭಾರತೀಯ", "bāratīya"),
        ("భారతీయ", "bāratīya"),
        ("भारतीय", "bāratīya"),
        ("ভারতীয়", "bāratīya"),
        ("ಕನ್ನಡ", "kannaḍa"),
        ("ಲೋರಿಕೀಟ್‌ಗಳು", "lōrikīṭgaḷu"),
        ("மரம்", "maram"),
        ("മരം", "maram"),
        ("അവൻ", "avan"),
        ("संबंध", "sambanda"),
        ("ಕೈ", "kai"),
        ("कौन", "kauna"),
        ("೧೯೪೭ರಲ್ಲಿ", "0ralli"),
        ("Љубав", "ljubav"),
        ("човек", "čovek"),
        ("Färg", "färg"),
        ("λόγος", "logos"),
        ("3,14", "0"),
        ("।", ""),
    ],
)
def test_spellings(word, spelling):
    assert romanise([word, unicodedata.normalize("NFD", word)]) == [spelling, spelling]


def test_wx_is_spelt_like_the_script_that_it_stands_for():
    wx = ["saMgawi", "mIku", "weVlusA", "aMxari", "ceVppukoVnexi", "bAXa", "kalYlu"]
    assert is_wx(wx)
    assert romanise(wx, wx=True) == romanise(["సంగతి", "మీకు", "తెలుసా", "అందరి", "చెప్పుకొనేది", "బాధ", "కళ్లు"])
    assert not is_wx(["The", "iPhone", "of", "NATO", "is", "here"])


@given(st.lists(st.text(st.characters(exclude_characters="\n", codec="utf-8"), max_size=40)), st.booleans())
def test_any_word_gives_one_spelling_of_letters(words, wx):
    spellings = romanise(words, wx)
    assert spellings == [romanise([word], wx)[0] for word in words]
    assert all(len(spelling) <= LONGEST_SPELLING for spelling in spellings)
    assert all(letter.isalpha() or letter == "0" for letter in "".join(spellings))
