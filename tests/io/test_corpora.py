import bz2
import gzip
import lzma
from itertools import pairwise

import pytest

from kinlang import KinlangError
from kinlang.io.corpora import shards
from kinlang.io.corpora.files import find_files
from kinlang.io.corpora.labelling import read_sample
from kinlang.io.corpora.options import Reading
from kinlang.io.corpora.passages import read_passage
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.reading import plan_corpus
from kinlang.kernels.text.strings import to_list


def passages(*paths, **options):
    reading = Reading(**options)
    tasks = plan_corpus(find_files(paths), reading, Driver(None, 3))
    found = sorted(shard for task in tasks for shard in task.shards())
    return [read_passage(shard.pieces, reading.skip_invalid) for shard in found]


def in_sentences(items, start):
    return [items[first:last] for first, last in pairwise(start)]


def words(*paths, **options):
    return [
        " ".join(s)
        for p in passages(*paths, **options)
        for s in in_sentences(to_list(p.forms), p.sentence_start)
    ]


def labels(*paths, **options):
    found = []
    for sample in (read_sample(passage.source) for passage in passages(*paths, **options)):
        entries = [sample.entries[token] for token in sample.tokens]
        found += in_sentences(
            [(e.form, e.tag.xpos, e.lemma, e.suffix) for e in entries], sample.sentence_start
        )
    return found


FULL = [
    [("ಆಟದ", "NN.n..sg..o", "ಆಟ", "ಅ"), (",", "SYM.punc....", ",", "_")],
    [("<", "SYM.punc....", "<", "_"), ("ಬಾ_ರೋ", "VM.v..sg.2.", "ಬರು", "0")],
]
NO_LEMMAS = [[(form, tag, "_", suffix) for form, tag, _, suffix in sentence] for sentence in FULL]
MAIN = [[(form, tag.split(".")[0], "_", "_") for form, tag, _, _ in sentence] for sentence in FULL]
MAIN_AND_LEMMAS = [[(form, tag.split(".")[0], lemma, "_") for form, tag, lemma, _ in s] for s in FULL]
FORMATS = {
    "conllu": (
        "# text = x\n1-2\tಆಟದ,\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "1\tಆಟದ\tಆಟ\t_\tNN.n..sg..o\t_\t_\t_\t_\tX=1|Suffix=ಅ\n"
        "2\t,\t,\t_\tSYM.punc....\t_\t_\t_\t_\t_\n2.1\tx\t_\t_\t_\t_\t_\t_\t_\t_\n\n\n"
        "1\t<\t<\t_\tSYM.punc....\t_\t_\t_\t_\t_\n2\tಬಾ_ರೋ\tಬರು\t_\tVM.v..sg.2.\t_\t_\t_\t_\tSuffix=0\n\n",
        FULL,
    ),
    "reddy": (
        '<doc url="a">\n<s>\nಆಟದ\tಆಟ\tNN\tಅ\tn\t\tsg\t\to\n<g/>\n,\t,\tSYM\t\tpunc\t\t\t\t\n</s>\n'
        '<s id="2">\n<\t<\tSYM\t\tpunc\nಬಾ_ರೋ\tಬರು\tVM\t0\tv\t\tsg\t2\t\n</s>\n</doc>\n',
        FULL,
    ),
    "ltrc": (
        "ಆಟದ\tNN\tn\tunk\tsg\tunk\to\tಅ\tB-NP\n,\tSYM\tpunc\tunk\tunk\tunk\tunk\tunk\tI-NP\n\t\t\n"
        "<\tSYM\tpunc\tunk\tunk\tunk\tunk\tunk\tB-BLK\nಬಾ_ರೋ\tVM\tv\tunk\tsg\t2\tunk\t0\tB-VGF\n\t\t\n",
        NO_LEMMAS,
    ),
    "two-columns": ("ಆಟದ\tNN\n,\tSYM\n\n<\tSYM\nಬಾ_ರೋ\tVM\n", MAIN),
    "spaced-columns": ("ಆಟದ NN\n, SYM\n\n<   SYM\nಬಾ_ರೋ VM\n", MAIN),
    "treetagger": (
        "<s>\nಆಟದ\tNN\tಆಟ\n,\tSYM\t,\n</s>\n<s>\n<\tSYM\t<\nಬಾ_ರೋ\tVM\tಬರು\n</s>\n",
        MAIN_AND_LEMMAS,
    ),
    "word_tag": ("<Corpora>\n<Sentence id=1>\nಆಟದ_NN ,_SYM \n</Sentence>\n<_SYM ಬಾ_ರೋ_VM\n</Corpora>\n", MAIN),
    "ssf": (
        "<Sentence id='1'>\n1\t((\tNP\t<fs name='NP'>\n1.1\tಆಟದ\tNN\t<fs af='ಆಟ,n,,sg,,o,ಅ,a' name='x'>\n"
        "1.2\t,\tSYM\t<fs af=',,punc,,,,,,'>\n\t))\n2\tNULL\tVM\t<fs af='null,unk,,,,,,'>\n</Sentence>\n\n"
        "<Sentence id='2'>\n1\t<\tSYM\t<fs af='<,punc,,,,,,'>\n"
        '2\tಬಾ_ರೋ\tVM\t<fs af="ಬರು,v,,sg,2,,0,0">\n</Sentence>\n',
        FULL,
    ),
}
SAVES = {
    "clean.txt": str.encode,
    "windows.txt": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "mac.txt": lambda text: text.replace("\n", "\r").encode(),
    "no-final-newline.txt": lambda text: text.rstrip("\n").encode(),
    "trailing-spaces.txt": lambda text: text.replace("\n", " \n").encode(),
    "zipped.txt.gz": lambda text: gzip.compress(text.encode()),
    "zipped.txt.bz2": lambda text: bz2.compress(text.encode()),
    "zipped.txt.xz": lambda text: lzma.compress(text.encode()),
}


@pytest.mark.parametrize("name", SAVES)
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_is_recognised_however_it_was_saved_and_cut(write, format, name):
    text, expected = FORMATS[format]
    path = write(SAVES[name](text), name)
    assert labels(path) == labels(path, shard_size=7) == expected


def test_columns_can_be_named(write):
    path = write("1\tnoun\tdogs\tdog\n2\tverb\tbark\tbark\n")
    with pytest.raises(KinlangError, match=r"cannot tell which column.*--fields"):
        labels(path)
    assert labels(path, fields="-,xpos,form,lemma") == [
        [("dogs", "noun", "dog", "_"), ("bark", "verb", "bark", "_")]
    ]


def test_the_kind_of_raw_text_is_recognised(write):
    wrapped = (
        "The first sentence of this text runs on past the\nend of the line, and so does the one that comes\n"
    )
    wrapped += "after it. This is the"
    assert len(words(write(wrapped + " third line, in which it\nends.\n"))) == 2
    assert words(write("Title\nOne thing. Another.\n")) == ["Title", "One thing .", "Another ."]
    assert words(write("Yahoo! Mail is down.\n" + "A line.\n" * 30))[0] == "Yahoo ! Mail is down ."
    assert words(write("7\tA numbered sentence\n8\tAnother one\n")) == [
        "7 A numbered sentence",
        "8 Another one",
    ]
    assert words(write("One\nword\neach\n")) == ["One", "word", "each"]
    assert words(write("One\nword\neach\n\nline\n\n")) == ["One word each", "line"]


def test_files_globs_and_folders_are_read_in_order_and_once(write, tmp_path):
    for name in "b.txt", "a.txt", "sub/c [1].txt", ".hidden", "old.zarr/zarr.json":
        write(name[-5] + " x\n", f"corpus/{name}")
    write("", "corpus/aa.txt")
    folder = tmp_path / "corpus"
    assert words(folder) == words(folder / "*") == ["a x", "b x", "] x"]
    assert words(folder / "sub/c [1].txt", (folder / "b.txt").as_uri(), folder) == ["] x", "b x", "a x"]
    with pytest.raises(KinlangError, match=r"\*\.conllu: no such file"):
        words(folder / "*.conllu")


def test_small_files_share_a_shard_and_a_large_one_is_split(write, tmp_path):
    for number in range(10):
        write("Some words here.\n", f"small/{number}.txt")
    assert [len(passage.documents) for passage in passages(tmp_path / "small", shard_size=100)] == [5, 5]
    for name, save in ("one-line.txt", bytes), ("one-line.txt.gz", gzip.compress):
        assert len(passages(write(save(b"Some words here. " * 10_000), name), shard_size=17_000)) == 10


@pytest.mark.parametrize("shard_size", [10, 10_000])
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.txt",
            b"One two.\n" * 5 + b"caf\xe9\n",
            "a.txt, line 6: the bytes at offset 48 are not UTF-8.*--skip-invalid",
        ),
        ("a.txt", "One two.\n".encode("utf-16"), "a.txt, line 1: not UTF-8"),
        ("a.conllu", FORMATS["conllu"][0] + "1\tword\n", "a.conllu, line 11: a CoNLL-U line has 10 columns"),
        ("a.conllu", FORMATS["conllu"][0] + "x" + "\t_" * 9, "line 11: the ID is not a number"),
        ("a.conllu", FORMATS["conllu"][0] + "1\t" + "\t_" * 8, "line 11: the FORM is empty"),
        ("a.pos", "a_X b_Y\n" * 9 + "a_X b\n", "a.pos, line 10: 'b' is not a word and a tag"),
        ("a.vert", "a\tX\n\n" * 9 + "\tX\n", "a.vert, line 19: the word is empty"),
        ("a.txt.gz", gzip.compress(b"One two.\n" * 50)[:-12], "cannot read .*a.txt.gz"),
        ("a.txt.gz", b"One two.\n", "cannot read .*a.txt.gz"),
    ],
)
def test_bad_input_names_the_file_and_line(write, name, content, message, shard_size):
    with pytest.raises(KinlangError, match=message):
        words(write(content, name), shard_size=shard_size)


def test_bytes_that_are_not_utf8_can_be_skipped_and_counted(write):
    (passage,) = passages(write(b"caf\xe9 \xff\xfeau lait\n"), skip_invalid=True)
    assert (to_list(passage.forms), passage.skipped_bytes) == (["caf", "au", "lait"], 3)


def test_a_sentence_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(shards, "LONGEST_SENTENCE", 1 << 14)
    with pytest.raises(KinlangError, match="line 2: no sentence ends within"):
        words(write("One.\n" + "word " * 10_000), shard_size=1000)
