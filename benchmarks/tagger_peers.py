"""The peers: NLTK's TnT, CRFsuite and UDPipe. Each `fit` returns a function that labels sentences."""

import gzip
import tempfile

import pycrfsuite
from nltk.tag.tnt import TnT
from ufal import udpipe

FORM, LEMMA, UPOS, XPOS = 1, 2, 3, 4


def read_conllu(path):
    """Sentences of rows of columns."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        blocks = [[line.split("\t") for line in block.split("\n")] for block in file.read().split("\n\n")]
    return [words for block in blocks if (words := [row for row in block if row[0].isdigit()])]


def fit_tnt(sentences, labels):
    model = TnT()
    model.train([list(zip(*pair, strict=True)) for pair in zip(sentences, labels, strict=True)])
    return lambda text: [[tag for _, tag in model.tag(sentence)] for sentence in text]


def _features(sentence):
    """The word, its length and kind, affixes, and the neighbours with their endings."""
    rows = []
    for before, word, after in zip(["^", *sentence], sentence, [*sentence[1:], "$"], strict=False):
        row = ["w" + word.lower(), f"n{min(len(word), 12)}", f"d{word[0].isdigit()}", f"u{word[0].isupper()}"]
        row += ["b" + before, "a" + after, "B" + before[-3:], "A" + after[-3:]]
        rows.append(
            row + [f"s{n}{word[-n:]}" for n in range(1, 8)] + [f"p{n}{word[:n]}" for n in range(1, 5)]
        )
    return rows


def fit_crfsuite(sentences, labels):
    trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.05, "c2": 0.05, "max_iterations": 80}, verbose=False)
    for sentence, tags in zip(sentences, labels, strict=True):
        trainer.append(_features(sentence), tags)
    model = pycrfsuite.Tagger()
    with tempfile.NamedTemporaryFile() as file:
        trainer.train(file.name)
        model.open(file.name)
    return lambda text: [model.tag(_features(sentence)) for sentence in text]


def fit_udpipe_lemmas(treebank):
    """UDPipe 1's tagger with its default settings, trained on every column."""
    reader, training = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(treebank.read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        training.push_back(sentence)
    with tempfile.NamedTemporaryFile() as file:
        file.write(
            udpipe.Trainer.train("morphodita_parsito", training, udpipe.Sentences(), "none", "", "none")
        )
        file.flush()
        model = udpipe.Model.load(file.name)

    def lemmas(forms):
        sentence = udpipe.Sentence()
        for form in forms:
            sentence.addWord(form)
        model.tag(sentence, "")
        return [word.lemma for word in sentence.words][1:]

    return lambda text: list(map(lemmas, text))
