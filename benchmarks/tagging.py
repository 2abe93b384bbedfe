"""The accuracy and speed of the taggers, beside their peers.

usage: python -m benchmarks.tagging [SECTION ...]
"""

import gzip
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path
from statistics import median

import kinlang
from benchmarks import tagger_peers as peers
from benchmarks.growing_text import write_text
from benchmarks.measure import KINLANG, data_folder, heading, measure, row, run_sections, timed, verdict

CORPORA = data_folder() / "corpora"
WIKIPEDIA = CORPORA / "raw/kannada-wikipedia.txt.gz"
KANNADA = "ilmt/kannada-train.conllu", "ilmt/kannada-test.conllu"
SWEDISH = "ud/sv_talbanken-ud-dev.conllu", "ud/sv_talbanken-ud-test.conllu"
TAMIL = "ud/ta_ttb-ud-train.conllu", "ud/ta_ttb-ud-test.conllu"
TASKS = {
    "Kannada, main": (*KANNADA, "main"),
    "Kannada, full": (*KANNADA, "xpos"),
    "Bengali, main": ("ilmt/bengali-train.conllu.gz", "ilmt/bengali-test.conllu", "main"),
    "Swedish, UPOS": (*SWEDISH, "upos"),
    "Telugu, UPOS": ("ud/te_mtg-ud-train.conllu", "ud/te_mtg-ud-test.conllu", "upos"),
    "Tamil, UPOS": (*TAMIL, "upos"),
}
LEMMA_TASKS = {
    "Swedish": SWEDISH,
    "Danish": ("ud/da_ddt-ud-dev.conllu", "ud/da_ddt-ud-test.conllu"),
    "Tamil": TAMIL,
}
PICK = {
    "form": lambda word: word[peers.FORM],
    "lemma": lambda word: word[peers.LEMMA],
    "upos": lambda word: word[peers.UPOS],
    "xpos": lambda word: word[peers.XPOS],
    "main": lambda word: word[peers.XPOS].split(".")[0],
}
TEMPORARY = tempfile.TemporaryDirectory()
SCRATCH = Path(TEMPORARY.name)
STORE = SCRATCH / "tagged.zarr"


@cache
def column(corpus, name):
    return [list(map(PICK[name], sentence)) for sentence in peers.read_conllu(CORPORA / corpus)]


def accuracy_of(found, corpus, name):
    gold = [label for sentence in column(corpus, name) for label in sentence]
    return sum(ours == right for ours, right in zip(found, gold, strict=True)) / len(gold)


@cache
def peer(fit, task):
    """Accuracy, training seconds, and tokens a second on sentences in memory."""
    train, test, name = TASKS[task]
    tagger, seconds = timed(fit, column(train, "form"), column(train, name))
    runs = [timed(tagger, column(test, "form")) for _ in range(3)]
    found = [tag for sentence in runs[0][0] for tag in sentence]
    return accuracy_of(found, test, name), seconds, len(found) / median(took for _, took in runs)


@cache
def one_column_file(task):
    """The training corpus with only the labels that the peers get."""
    train, _, name = TASKS[task]
    path = SCRATCH / f"{task}.conllu"
    with path.open("w", encoding="utf-8") as file:
        for forms, tags in zip(column(train, "form"), column(train, name), strict=True):
            pairs = enumerate(zip(forms, tags, strict=True), 1)
            file.writelines(
                [*(f"{n}\t{form}\t_\t_\t{tag}\t_\t_\t_\t_\t_\n" for n, (form, tag) in pairs), "\n"]
            )
    return path


def ours(tagger, test, name):
    found = kinlang.tag(tagger, column(test, "form"))
    labels = found[name if name in found else "xpos"]
    return accuracy_of(labels.str.partition(".")[0] if name == "main" else labels, test, name)


def accuracy():
    columns = "CRFsuite", "default", "default, all columns", "NLTK TnT", "tnt", "tnt, all columns"
    heading("Accuracy, and training seconds", "corpus", *columns, "CRFsuite s", "default s")
    met = {"CRFsuite": [], "NLTK's TnT": [], "training": []}
    for task, (train, test, name) in TASKS.items():
        crfsuite, nltk, path = (
            peer(peers.fit_crfsuite, task),
            peer(peers.fit_tnt, task),
            one_column_file(task),
        )
        default, tnt = (
            [ours(kinlang.train(corpus, method=method), test, name) for corpus in (path, CORPORA / train)]
            for method in ("auto", "tnt")
        )
        seconds = median(timed(kinlang.train, path, output=STORE, overwrite=True)[1] for _ in range(3))
        row(
            task,
            *(f"{x:.1%}" for x in (crfsuite[0], *default, nltk[0], *tnt)),
            f"{crfsuite[1]:.2f}",
            f"{seconds:.2f}",
        )
        met["CRFsuite"].append(min(default) >= crfsuite[0] + 0.005 * task.startswith("Kannada"))
        met["NLTK's TnT"].append(tnt[0] >= nltk[0] - 0.003)
        met["training"].append(seconds <= crfsuite[1])
    verdict("the default is 0.5 points above CRFsuite on Kannada, and nowhere below it", all(met["CRFsuite"]))
    verdict("tnt is no lower than NLTK's TnT less 0.3 points", all(met["NLTK's TnT"]))
    verdict("training is no slower than CRFsuite's", all(met["training"]))


def lemmas():
    heading("Lemmas", "corpus", "UDPipe", "default", "tnt")
    for language, (train, test) in LEMMA_TASKS.items():
        found = peers.fit_udpipe_lemmas(CORPORA / train)(column(test, "form"))
        udpipe = accuracy_of([lemma for sentence in found for lemma in sentence], test, "lemma")
        own = (
            ours(kinlang.train(CORPORA / train, method=method), test, "lemma") for method in ("auto", "tnt")
        )
        row(language, *(f"{x:.1%}" for x in (udpipe, *own)))


@cache
def model_for(task, method="auto"):
    path = SCRATCH / f"{task} {method}.zarr"
    kinlang.train(
        one_column_file(task) if task.endswith("main") else CORPORA / TASKS[task][0],
        output=path,
        method=method,
    )
    return path


@cache
def growing_text(millions):
    write_text(
        WIKIPEDIA, path := SCRATCH / f"{millions}.txt", millions * 870_000
    )  # Punctuation makes up the rest.
    return path


def job(model, corpus, *workers, cores=None, repeats=1):
    """The median (seconds, tokens, peak MB), with start-up aside."""
    runs = []
    for _ in range(repeats):
        shutil.rmtree(STORE, ignore_errors=True)
        run = measure(
            sys.executable, "-m", "benchmarks.timed_tag", model, corpus, STORE, *workers, cores=cores
        )
        runs.append((*map(float, run.output.split()), run.peak_mb))
    return sorted(runs)[repeats // 2]


def speed():
    made = growing_text(10)
    real = gzip.decompress(WIKIPEDIA.read_bytes()).decode().split()
    words = made.read_text("utf-8").split()
    print(
        f"\nWikipedia has {len(set(real)):,} distinct words in {len(real):,}. The growing text has ", end=""
    )
    print(
        ", ".join(f"{len(set(words[:size])):,} in {size:,}" for size in (len(real), 1_000_000, len(words)))
        + "."
    )
    columns = "CRFsuite", "kinlang", "ratio", "whole process", "tnt"
    heading("Tokens a second on one core", "tags", "text", *columns)
    verdicts = {}
    for task, needed in ("Kannada, main", 10), ("Kannada, full", 30):
        rate, ratios = peer(peers.fit_crfsuite, task)[2], []
        for name, text in ("Wikipedia", WIKIPEDIA), ("growing, 10 million", made):
            seconds, tokens, _ = job(model_for(task), text, cores=1, repeats=5 if text == WIKIPEDIA else 1)
            whole = measure(
                *KINLANG, "tag", model_for(task), text, "-o", STORE, "--overwrite", cores=1
            ).seconds
            rates = tokens / seconds, tokens / whole, tokens / job(model_for(task, "tnt"), text, cores=1)[0]
            ratios.append(rates[0] / rate)
            row(
                task,
                name,
                f"{rate:,.0f}",
                f"{rates[0]:,.0f}",
                f"{ratios[-1]:.0f}",
                *(f"{x:,.0f}" for x in rates[1:]),
            )
        verdicts[f"{needed} times CRFsuite's rate on {task}"] = min(ratios) >= needed
    for target, met in verdicts.items():
        verdict(target, met)


def scale():
    heading(
        "Size and workers, with the main tags",
        "tokens",
        "workers",
        "seconds",
        "tokens a second",
        "peak MB of a process",
    )
    runs = {}
    for millions, workers in (10, 1), (100, 1), (100, 2):
        seconds, tokens, peak = runs[millions, workers] = job(
            model_for("Kannada, main"), growing_text(millions), workers
        )
        row(f"{tokens:,.0f}", workers, f"{seconds:.1f}", f"{tokens / seconds:,.0f}", f"{peak:.0f}")
    verdict("100 million tokens in under 1 GB a worker", max(run[2] for run in runs.values()) < 1000)
    verdict("time in proportion to size", runs[100, 1][0] < 11 * runs[10, 1][0])
    speed_up = runs[100, 1][0] / runs[100, 2][0]
    verdict(f"2 workers at least 1.7 times as fast as 1 ({speed_up:.2f})", speed_up >= 1.7)


if __name__ == "__main__":
    run_sections({"accuracy": accuracy, "lemmas": lemmas, "speed": speed, "scale": scale}, __doc__)
