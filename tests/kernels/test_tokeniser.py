from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinlang.io.corpora.formats import split_raw
from kinlang.kernels.text.strings import as_chars, to_list


def sentences(text, format="text"):
    tokens, start = split_raw(as_chars(text.encode()), format)
    words = to_list(tokens)
    return [" ".join(words[first:last]) for first, last in pairwise(start)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ಲೋರಿಕೀಟ್\u200cಗಳು ಹೊಂದಿವೆ. ಅವು ಹಕ್ಕಿಗಳು.", ["ಲೋರಿಕೀಟ್\u200cಗಳು ಹೊಂದಿವೆ .", "ಅವು ಹಕ್ಕಿಗಳು ."]),
        (
            "र्\u200dया क्षत्रिय है।वह गया॥ ठीक|| हाँ| नहीं",
            ["र्\u200dया क्षत्रिय है ।", "वह गया ॥", "ठीक ||", "हाँ |", "नहीं"],
        ),
        ("वह गया। iPhone नया है", ["वह गया ।", "iPhone नया है"]),
        ("सञ्जय ॥ १ ॥ दृष्ट्वा तु", ["सञ्जय ॥ १ ॥", "दृष्ट्वा तु"]),
        ("ಆಚಾರ್ಯ ಬಿ. ಎಂ. ಶ್ರೀಕಂಠಯ್ಯ ಬಂದರು. ಡಾ. ಎಸ್.ಎಲ್. ಭೈರಪ್ಪ", ["ಆಚಾರ್ಯ ಬಿ. ಎಂ. ಶ್ರೀಕಂಠಯ್ಯ ಬಂದರು .", "ಡಾ. ಎಸ್.ಎಲ್. ಭೈರಪ್ಪ"]),
        ("10 ಕಿ.ಮೀ. ದೂರ ನಡೆದರು.ಅವರು", ["10 ಕಿ.ಮೀ. ದೂರ ನಡೆದರು .", "ಅವರು"]),
        ("डॉ. एम. के. गांधी ने कहा है. वे गए.", ["डॉ. एम. के. गांधी ने कहा है .", "वे गए ."]),
        ("எம். ஜி. ஆர். வந்தார். அவர்", ["எம். ஜி. ஆர். வந்தார் .", "அவர்"]),
        ("ఎన్. టి. రామారావు 1902లో వచ్చారు.", ["ఎన్. టి. రామారావు 1902లో వచ్చారు ."]),
        (
            "It is 3.14, or 1,00,000.5 at 12:30 on 1/2/2020. ೩.೫ ಆಗಿದೆ",
            ["It is 3.14 , or 1,00,000.5 at 12:30 on 1/2/2020 .", "೩.೫ ಆಗಿದೆ"],
        ),
        (
            "See https://a.org/x_(y)?q=1&z=2#k. Or (www.b.se/p), then.",
            ["See https://a.org/x_(y)?q=1&z=2#k .", "Or ( www.b.se/p ) , then ."],
        ),
        ("Mail a.b@example.com. Now", ["Mail a.b@example.com .", "Now"]),
        (
            "Dr. J. R. Smith of the U.S. Navy, e.g. here. Det är t.ex. Sverige.",
            ["Dr. J. R. Smith of the U.S. Navy , e.g. here .", "Det är t.ex. Sverige ."],
        ),
        ("Den 3. maj kom han. Hon gick.", ["Den 3 . maj kom han .", "Hon gick ."]),
        (
            '"Why?" he asked. "Go!" She went... Really?! Yes',
            ['" Why ? " he asked .', '" Go ! "', "She went ...", "Really ? !", "Yes"],
        ),
        ('"ಯಾಕೆ?" ಎಂದನು. ಸರಿ', ['" ಯಾಕೆ ? " ಎಂದನು .', "ಸರಿ"]),
        ("don't well-known 'quoted' -5 a--b 50% $3", ["don't well-known ' quoted ' - 5 a -- b 50 % $ 3"]),
        ("cafe\u0301 👩\u200d🔧! a\u00a0b\tc\0d", ["cafe\u0301 👩\u200d🔧 ! a b c d"]),
        ("\ufeffone\r\ntwo\rthree\n\n", ["one", "two", "three"]),
        (" \n", []),
    ],
)
def test_tokens_and_sentence_ends(text, expected):
    assert sentences(text) == expected


def test_line_breaks_mean_what_the_format_says():
    text = "One. Two\r\nlines\r\n\r\nThree"
    assert sentences(text, "lines") == ["One . Two", "lines", "Three"]
    assert sentences(text, "text") == ["One .", "Two", "lines", "Three"]
    assert sentences(text, "wrapped") == ["One .", "Two lines", "Three"]


@given(st.text(st.characters(categories=["L", "M", "N", "P", "S"]) | st.sampled_from(" \n.:/w।'")))
def test_only_white_space_is_lost(text):
    assert "".join(sentences(text)).replace(" ", "") == "".join(text.split())


@given(st.binary())
def test_any_bytes_give_spans_within_the_text(data):
    tokens, _ = split_raw(as_chars(data), "text")
    assert ((tokens.start < tokens.end) & (tokens.end <= len(data))).all()
