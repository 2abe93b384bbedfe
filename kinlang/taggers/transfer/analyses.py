"""Which of the source's tags a morphological analysis allows."""

import re
from collections.abc import Sequence

from kinlang.taggers.labels import COMPOUND_FIELDS, EMPTY, Tag

Analysis = dict[str, set[str]]  # the values that each field may have

WORD_CLASS = ("upos", "category")
# What each UniMorph feature means in Universal Dependencies, and in the fields of a compound tag.
_UNIMORPH = {
    "N": "upos=NOUN category=n",
    "PROPN": "upos=PROPN category=n",
    "V": "upos=VERB category=v",
    "AUX": "upos=AUX category=v",
    "V.PTCP": "upos=VERB category=v VerbForm=Part",
    "V.CVB": "upos=VERB category=v VerbForm=Conv",
    "V.MSDR": "upos=VERB category=v VerbForm=Vnoun VerbForm=Ger",
    "ADJ": "upos=ADJ category=adj",
    "ADV": "upos=ADV category=adv",
    "PRO": "upos=PRON category=pn",
    "NUM": "upos=NUM category=num",
    "ADP": "upos=ADP category=psp category=nst",
    "DET": "upos=DET category=pn category=avy",
    "ART": "upos=DET category=avy",
    "CONJ": "upos=CCONJ upos=SCONJ category=avy",
    "COMP": "upos=SCONJ category=avy",
    "PART": "upos=PART category=avy",
    "INTJ": "upos=INTJ category=avy",
    "MASC": "Gender=Masc Gender=Com gender=m gender=fm gender=mf",
    "FEM": "Gender=Fem Gender=Com gender=f gender=fm gender=mf gender=fn",
    "NEUT": "Gender=Neut gender=n gender=fn",
    "SG": "Number=Sing number=sg",
    "DU": "Number=Dual number=pl",
    "PL": "Number=Plur number=pl",
    **{person: f"Person={person} person={person}" for person in "123"},
    "NOM": "Case=Nom case=d",
    **{
        case.upper(): f"Case={case} case=o"
        for case in ("Acc", "Gen", "Dat", "Ins", "Abl", "Voc", "Erg", "Com", "Ben", "All", "Loc")
    },
    "ESS": "Case=Loc Case=Ess case=o",
    "NFIN": "VerbForm=Inf",
    "FIN": "VerbForm=Fin",
    "PRS": "Tense=Pres",
    "PST": "Tense=Past",
    "FUT": "Tense=Fut",
    "IND": "Mood=Ind",
    "IMP": "Mood=Imp",
    "SBJV": "Mood=Sub",
    "COND": "Mood=Cnd",
    "POT": "Mood=Pot",
    "OPT": "Mood=Opt",
    "PFV": "Aspect=Perf",
    "IPFV": "Aspect=Imp",
    "PROG": "Aspect=Prog",
    "HAB": "Aspect=Hab",
    "ACT": "Voice=Act",
    "PASS": "Voice=Pass",
    "POS": "Polarity=Pos",
    "NEG": "Polarity=Neg",
    "DEF": "Definite=Def",
    "INDF": "Definite=Ind",
    "CMPR": "Degree=Cmp",
    "SPRL": "Degree=Sup",
}
# What a tag gains or loses for a field.
AGREES, CONFLICTS, WRONG_CLASS, UNASKED = 4, -8, -100, -1


def parse_analysis(text: str) -> Analysis | None:
    """Read `n.m.sg.3.o`, `NOUN|Case=Nom` or `N;PL;NOM`. Anything else is None."""
    if text == EMPTY:
        return {}
    if text.count(".") >= len(COMPOUND_FIELDS) - 1 and ";" not in text:
        pairs = list(zip(COMPOUND_FIELDS, text.split(".")[-len(COMPOUND_FIELDS) :], strict=True))
    elif "=" in text:
        pairs = [(name or "upos", value) for name, _, value in (f.rpartition("=") for f in text.split("|"))]
    else:
        meanings = " ".join(_UNIMORPH.get(feature, "") for feature in re.split(r"\s*[;+/]\s*", text.upper()))
        pairs = [meaning.partition("=")[::2] for meaning in meanings.split()]
    analysis: Analysis = {}
    for name, value in pairs:
        if value:
            analysis.setdefault(name, set()).add(value)
    return analysis if pairs else None


def fields_of(tag: Tag) -> dict[str, str]:
    return tag.fields if tag.upos == EMPTY else tag.fields | {"upos": tag.upos}


def _agreement(analysis: Analysis, fields: dict[str, str]) -> int:
    total = 0
    for name, value in fields.items():
        if name not in analysis:
            total += UNASKED * (name != "upos")
        elif value in analysis[name]:
            total += AGREES * (1 + 10 * (name in WORD_CLASS))
        elif value != "any":
            total += WRONG_CLASS if name in WORD_CLASS else CONFLICTS
    return total


def tags_for(analyses: Sequence[Analysis], tags: Sequence[Tag]) -> list[list[Tag]]:
    """For each analysis the tags that have just its fields or, failing those, that come nearest."""
    fields, allowed = list(map(fields_of, tags)), []
    for analysis in analyses:
        scores = [_agreement(analysis, own) for own in fields]
        best = max(scores)
        allowed.append([tag for tag, score in zip(tags, scores, strict=True) if score == best])
    return allowed
