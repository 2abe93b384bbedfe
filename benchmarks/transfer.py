"""Taggers built from a related language's corpus, beside the slides and the peers.

usage: python -m benchmarks.transfer [SECTION ...]

`encoder` and `budgets` need the encoder extra, take many minutes, and run only if named.
"""

from functools import cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

import kinlang
from benchmarks import tagger_peers as peers
from benchmarks.measure import KINLANG, heading, measure, row, run_sections, verdict
from benchmarks.tagging import (
    CORPORA,
    SCRATCH,
    WIKIPEDIA,
    accuracy_of,
    column,
    growing_text,
    job,
    ours,
    timed,
)
from kinlang.io.encoder import EncoderChoice, load_encoder
from kinlang.jobs.transfer.options import Options
from kinlang.taggers.labels import Tag
from kinlang.taggers.transfer.discriminant import Moments, fit_discriminant

TELUGU, DEV, TEST = "ilmt/telugu.conllu", "ilmt/kannada-train.conllu", "ilmt/kannada-test.conllu"
TELUGU_TEXT = CORPORA / "raw/telugu-wikipedia.txt.gz"
PAIRS = {
    "Telugu to Kannada": (TELUGU, TEST, "main"),
    "Hindi to Marathi": ("ilmt/hindi.conllu", "ilmt/marathi.conllu", "main"),
    "Danish to Swedish": ("ud/da_ddt-ud-dev.conllu", "ud/sv_talbanken-ud-test.conllu", "upos"),
    "Hindi to Bhojpuri": ("ud/hi_pud-ud-test.conllu", "ud/bho_bhtb-ud-test.conllu", "upos"),
    "Tamil to Malayalam": ("ud/ta_ttb-ud-train.conllu", "ud/ml_ufal-ud-test.conllu", "upos"),
}
MODEL = SCRATCH / "transferred.zarr"


def build(*arguments, command="transfer", source=TELUGU):
    return measure(*KINLANG, command, CORPORA / source, *arguments, "-o", MODEL, "--overwrite")


def percent(share):
    return f"{share:.1%}"


def written(name, lines):
    (SCRATCH / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return SCRATCH / name


def slides():
    words = [word for sentence in peers.read_conllu(CORPORA / DEV) for word in sentence]
    analyses = written("analyses.tsv", (f"{w[peers.FORM]}\t{w[peers.XPOS].partition('.')[2]}" for w in words))
    unimorph = CORPORA / "lexicons/unimorph-kannada.tsv"
    models = {
        "1 `neighbours`": (56.9, ["--method=neighbours"], 0.517),
        "2 `morphology`": (28.7, ["--method=morphology", "--analyses", analyses], 0),
        "2 `morphology`, from UniMorph": ("", ["--method=morphology", "--analyses", unimorph], 0),
        "3 `lexicon`": (75.1, ["--method=lexicon", "--lexicon", CORPORA / DEV], 0.751),
        "4 `corpus`": (77.6, ["--method=corpus", "--tagged", CORPORA / DEV], 0.776),
        "`auto`": ("", [], 0.66),
    }
    heading("Main tags of kannada-test", "model", "the slides", "kinlang", "s", "with raw Telugu", "s")
    met = {}
    for name, (published, arguments, needed) in models.items():
        cells = []
        for more in [], ["--source-text", TELUGU_TEXT]:
            seconds = build("--text", WIKIPEDIA, *arguments, *more).seconds
            found = ours(MODEL, TEST, "main")
            cells += [percent(found), f"{seconds:.1f}"]
            if needed and not more:
                met[f"{name} above {needed:.1%}, in under a minute"] = found > needed and seconds < 60
        row(name, published and f"{published}%", *cells)
    for name, method, published in ("5 `train --method tnt`", "tnt", "77.7%"), ("6 `train`", "auto", "69.0%"):
        seconds = build("--method", method, command="train", source=DEV).seconds
        row(name, published, percent(ours(MODEL, TEST, "main")), f"{seconds:.1f}", "", "")
    print("\nThe corpora differ. The slides had 4.6 million Telugu words, and scored 201,373 Kannada ones.")
    for target, is_met in met.items():
        verdict(target, is_met)


def in_one_script(sentences):
    """The peers get every Brahmic script moved to one Unicode block."""
    table = {code: 0xC00 + code % 128 for code in range(0x900, 0xD80)} | {0x200C: None, 0x200D: None}
    return [[word.translate(table) or "_" for word in sentence] for sentence in sentences]


def peer_scores(source, target, name):
    known, text = (in_one_script(column(corpus, "form")) for corpus in (source, target))
    tnt, crfsuite = (fit(known, column(source, name)) for fit in (peers.fit_tnt, peers.fit_crfsuite))
    vocabulary = sorted({word for sentence in known for word in sentence})
    nearest = cache(
        lambda word: process.extractOne(word, vocabulary, scorer=Levenshtein.normalized_distance)[0]
    )
    results = tnt([list(map(nearest, sentence)) for sentence in text]), crfsuite(text)
    return [accuracy_of([tag for sentence in found for tag in sentence], target, name) for found in results]


def pairs():
    heading(
        "With no target labels",
        "pair",
        "raw words",
        "nearest word and TnT",
        "CRFsuite",
        "neighbours",
        "auto",
        "s",
    )
    gains = []
    for pair, (source, target, name) in PAIRS.items():
        sentences = column(target, "form")
        text = WIKIPEDIA if target == TEST else written("text.txt", (w for s in sentences for w in [*s, ""]))
        scores = peer_scores(source, target, name)
        for method in "neighbours", "auto":
            seconds = build("--text", text, "--method", method, source=source).seconds
            scores.append(ours(MODEL, target, name))
        gains.append(scores[-1] - max(scores[:2]))
        size = "Wikipedia" if target == TEST else f"{sum(map(len, sentences)):,}"
        row(pair, size, *map(percent, scores), f"{seconds:.1f}")
    verdict("auto 4 points above the better peer on every pair", min(gains) >= 0.04)


def resources():
    heading("With some Kannada labels", "tagged words", "train", "auto --lexicon", "auto --tagged")
    blocks = (CORPORA / DEV).read_text("utf-8").strip().split("\n\n")
    for count in 30, 150, len(blocks):
        path = written("some.conllu", (f"{block}\n" for block in blocks[:count]))
        taggers = [kinlang.train(path)]
        taggers += [
            kinlang.transfer(CORPORA / TELUGU, WIKIPEDIA, **{name: path}) for name in ("lexicon", "tagged")
        ]
        row(
            f"{taggers[0].lexicon.count.sum():,}",
            *(percent(ours(tagger, TEST, "main")) for tagger in taggers),
        )


def scale():
    heading(
        "Seconds, and peak MB", "method", "raw text", "different words", "CLI", "MB", "Python", "--workers 2"
    )
    for method in "neighbours", "auto":
        for name, text in ("Wikipedia", WIKIPEDIA), ("growing, 10 million", growing_text(10)):
            arguments = "--text", text, "--method", method
            run, workers = build(*arguments), build(*arguments, "--workers", 2)
            tagger, seconds = timed(kinlang.transfer, CORPORA / TELUGU, text, method=method)
            figures = f"{run.seconds:.1f}", f"{run.peak_mb:.0f}", f"{seconds:.1f}", f"{workers.seconds:.1f}"
            row(method, name, f"{tagger.lexicon.word.max() + 1:,}", *figures)


def bare_encoder(quantise):
    """The accuracy of the encoder's own labels on dev and test, and its words a second on one core."""
    model = load_encoder(EncoderChoice(Options.encoder, None, quantise, "cpu"))
    labels = [label for sentence in column(TELUGU, "main") for label in sentence]
    mains, tag = np.unique(labels, return_inverse=True)
    moments = Moments.of(model.encode(column(TELUGU, "form")), tag.astype(np.int32), len(mains))
    scores = []
    for corpus in DEV, TEST:
        vectors, seconds = timed(model.encode, column(corpus, "form"))
        discriminant = fit_discriminant(moments, [Tag(xpos=main) for main in mains], vectors.mean(axis=0))
        found = discriminant.label(vectors, np.ones((len(vectors), len(mains)), bool))
        scores.append(accuracy_of(mains[found], corpus, "main"))
    return *scores, len(vectors) / seconds


def distilled(*arguments):
    run = build("--text", WIKIPEDIA, "--method=encoder", *arguments)
    scores = [ours(MODEL, corpus, "main") for corpus in (DEV, TEST)]
    row(
        " ".join(arguments) or "default",
        *map(percent, scores),
        f"{run.seconds / 60:.1f}",
        f"{run.peak_mb:.0f}",
    )
    return scores[1], run.seconds


def encoder():
    heading("The encoder method", "options", "kannada-train", "kannada-test", "minutes", "peak MB")
    accuracy, seconds = distilled()
    heading(
        "Tokens a second on one core", "tagger", "kannada-train", "kannada-test", "tokens a second", "ratio"
    )
    *scores, base = bare_encoder(False)
    row("the encoder itself", *map(percent, scores), f"{base:,.0f}", 1)
    ratios = []
    for name, text in ("Wikipedia", WIKIPEDIA), ("growing text", growing_text(10)):
        took, tokens, _ = job(MODEL, text, cores=1, repeats=3)
        ratios.append(tokens / took / base)
        row(f"the model, on {name}", "", "", f"{tokens / took:,.0f}", f"{ratios[-1]:,.0f}")
    verdict("84% in under 20 minutes", accuracy >= 0.84 and seconds < 1200)
    verdict("3,000 times the encoder's rate", min(ratios) > 3000)


def budgets():
    heading("The encoder method", "options", "kannada-train", "kannada-test", "minutes", "peak MB")
    for arguments in ["--budget=60000"], ["--budget=60000", "--quantise"]:
        distilled(*arguments)
    *scores, rate = bare_encoder(True)
    print(f"\nThe quantised encoder itself: {', '.join(map(percent, scores))}, {rate:,.0f} tokens a second.")


if __name__ == "__main__":
    sections = [slides, pairs, resources, scale, encoder, budgets]
    run_sections({section.__name__: section for section in sections}, __doc__, slow=("encoder", "budgets"))
