import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinlang.linguistics.segments import segment
from kinlang.linguistics.sounds import Likeness, likeness, sounds_in


@pytest.mark.parametrize("normal_form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("form", "segments"),
    [
        ("Lima", "l i m a"),
        ("sia [iana]", "s i a"),
        ("pola(na)", "p o l a"),
        ("(a)ra((y)o)", "r a"),
        ("[iana]", "i a n a"),
        ("t<um>ireŋ", "t i r e ŋ"),
        ("*ada", "a d a"),
        ("-hu", "h u"),
        ("+hu", "h u"),
        ("\u0361ts", "t s"),
        ("mo13", "m o 13"),
        ("ŋo⁴²ma˥˩", "ŋ o ⁴² m a ˥˩"),
        ("kaᵐba", "k a ᵐb a"),
        ("paⁿ", "p aⁿ"),
        ("ˀaka", "ˀ a k a"),
        ("a/b", "a"),
        ("i|mout", "i + m o u t"),
        ("ika | iga", "i k a"),
        ("ika, iga", "i k a"),
        ("ma-wiʀi", "m a + w i ʀ i"),
        ("tumu  rākau", "t u m u + r ā k a u"),
        ("t͡ʃʰa:ˈmʷé", "t͡ʃʰ aː mʷ é"),
        ("va’a", "v a ' a"),
        ("ʻāina", "' ā i n a"),
        ('"ama', "a m a"),
        ("рука", "р у к а"),
        ("ka☃", "k a"),
        ("-", ""),
        ("?", ""),
        ("12", ""),
        ("", ""),
    ],
)
def test_entries_as_typed(form, segments, normal_form):
    assert segment(unicodedata.normalize(normal_form, form)) == segments.split()


@given(st.text())
def test_any_text_gives_segments_that_survive_joining_by_spaces(form):
    assert " ".join(segment(form)).split() == segment(form)


@pytest.mark.parametrize(
    ("segment", "sounds"),
    [("ˈaː", "a"), ("ᵐb", "b"), ("ɡ", "g"), ("t͡ʃʰ", "ʧ"), ("ai", "ai"), ("'", "ʔ"), ("kʼ", "k"), ("⁴²", ""),
     ("+", ""), ("á/a", "a"), ("ç", "ç"), ("š", "s")],
)  # fmt: skip
def test_sounds_leave_out_the_detail_that_sources_disagree_on(segment, sounds):
    assert sounds_in(segment) == sounds


def test_likeness_is_symmetric_and_graded():
    assert [likeness("t", other) for other in "tdsnka"] == [
        Likeness.SAME,
        Likeness.SAME_CONSONANT_CLASS,
        Likeness.NEAR_CONSONANTS,
        Likeness.SAME_PLACE,
        Likeness.CONSONANTS,
        Likeness.VOWEL_AND_CONSONANT,
    ]
    assert all(likeness(a, b) == likeness(b, a) for a in "ptkʔhmnlrwjaiuж" for b in "ptkʔhmnlrwjaiuж")
