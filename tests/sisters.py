"""Two invented sister languages, with one grammar, regular sound changes and many unrelated words."""

import random
from pathlib import Path
from typing import NamedTuple

CHANGES = str.maketrans("pto", "fdu")
CYRILLIC = str.maketrans("abdefgiklmnoprstuv", "абдефгиклмнопрстув")
# Each open class has an ending for the singular and one for the plural.
ENDINGS = {"NOUN": ("om", "omis"), "VERB": ("eta", "etan"), "ADJ": ("il", "ilis")}
FREE_ORDER = 0.8  # of the sentences, or word order alone would give every tag away
CLOSED = {"DET": ["po", "sa", "ki"], "ADP": ["en", "tal", "gor"], "PRON": ["mi", "nos", "vel"]}


class Sisters(NamedTuple):
    source: Path
    source_text: Path
    text: Path
    tagged: Path  # of the target
    test: Path


def _stems(draw, count):
    def syllable():
        return draw.choice("bgklmnprstv") + draw.choice("aeio")

    return ["".join(syllable() for _ in range(draw.choice((2, 3))))[:-1] for _ in range(count)]


def _sentence(draw, stems):
    def word(upos, plural):
        stem = draw.choices(stems[upos], [1 / rank for rank in range(3, 3 + len(stems[upos]))])[0]
        return stem + ENDINGS[upos][plural], upos, "Number=Plur" if plural else "Number=Sing"

    def closed(upos):
        return draw.choice(CLOSED[upos]), upos, "_"

    def phrase():
        plural = draw.random() < 0.3
        first = (str(draw.randrange(2, 99)), "NUM", "_") if plural and draw.random() < 0.3 else closed("DET")
        return [first, *[word("ADJ", plural)] * (draw.random() < 0.4), word("NOUN", plural)]

    words = [*([closed("PRON")] if draw.random() < 0.3 else phrase()), word("VERB", draw.random() < 0.3)]
    words += [*phrase(), *[closed("ADP"), *phrase()] * (draw.random() < 0.5)]
    if draw.random() < FREE_ORDER:
        draw.shuffle(words)
    return [*words, (".", "PUNCT", "_")]


def write_conllu(path, sentences):
    lines = (
        [
            *(
                f"{n}\t{form}\t_\t{upos}\t_\t{feats}\t_\t_\t_\t_"
                for n, (form, upos, feats) in enumerate(s, 1)
            ),
            "",
        ]
        for s in sentences
    )
    path.write_text("".join(f"{line}\n" for block in lines for line in block), "utf-8")


def write_sisters(folder, script=None):
    draw = random.Random(1)
    stems = {upos: _stems(draw, 150) for upos in ENDINGS}
    replaced = {
        upos: [new if draw.random() < 0.5 else old for old, new in zip(own, _stems(draw, 150), strict=True)]
        for upos, own in stems.items()
    }

    def target(count):
        sentences = (_sentence(draw, replaced) for _ in range(count))
        return [
            [(form.translate(CHANGES).translate(script or {}), *rest) for form, *rest in s] for s in sentences
        ]

    names = "source.conllu", "source.txt", "target.txt", "target.conllu", "test.conllu"
    files = Sisters(*(folder / name for name in names))
    write_conllu(files.source, [_sentence(draw, stems) for _ in range(300)])
    write_conllu(files.tagged, target(60))
    write_conllu(files.test, target(150))
    raw = [_sentence(draw, stems) for _ in range(400)], target(700)
    for path, sentences in zip((files.source_text, files.text), raw, strict=True):
        path.write_text("".join(" ".join(word[0] for word in s) + "\n" for s in sentences), "utf-8")
    return files
