"""Evolve a word list along a random tree, so that its true history is known."""

import random
from dataclasses import dataclass

import pandas as pd

from kinlang.linguistics.tree import Clade, Tree

CONSONANTS = "ptkbdgmnŋslrwhf"
VOWELS = "aeiou"
# What each sound may regularly become. The empty string is its loss.
SHIFTS = {
    "p": ["f", "b"], "t": ["s", "d", "k"], "k": ["ʔ", "g", "h"], "b": ["p", "w"], "d": ["r", "t"],
    "g": ["k", "ŋ"], "ŋ": ["n", "g"], "n": ["l", "ŋ"], "s": ["h", "t"], "l": ["r", "n"], "r": ["l", "d"],
    "w": ["v", "f"], "h": ["ʔ", ""], "f": ["h", "p"], "ʔ": [""], "a": ["e", "o"], "e": ["i"], "o": ["u"],
}  # fmt: skip

Word = tuple[str, int]  # The form and its cognate set.


@dataclass(frozen=True)
class Simulation:
    wordlist: pd.DataFrame  # ID, DOCULECT, CONCEPT, FORM and the true COGID
    tree: str  # Newick
    sound_laws: pd.DataFrame  # branch, source, target
    protoforms: dict[int, str]  # the root's words, by COGID


def simulate(
    doculects: int = 20,
    concepts: int = 100,
    *,
    innovation: float = 0.1,
    laws: int = 1,
    irregularity: float = 0.02,
    gaps: float = 0.05,
    synonyms: float = 0.03,
    seed: int = 0,
) -> Simulation:
    """Simulate a family.

    Each branch replaces a word with probability `innovation`, applies `laws` regular sound changes,
    and alters each sound at random with probability `irregularity`. A doculect lacks a concept with
    probability `gaps`, and has a second, new word for it with probability `synonyms`.
    """
    dice = _Dice(seed)
    root = dice.tree(doculects)
    lexicons = {root: [dice.new_word() for _ in range(concepts)]}
    protoforms = {number: form for form, number in lexicons[root]}
    rows, applied = [], []
    for clade in root.walk():
        words = lexicons.pop(clade)
        for child in clade.children:
            shifts = dice.sound_laws(words, laws)
            applied += [(child.label, *shift) for shift in shifts.items()]
            lexicons[child] = [
                dice.new_word() if dice.random() < innovation else dice.inherit(word, shifts, irregularity)
                for word in words
            ]
        for concept, word in enumerate([] if clade.children else words, 1):
            if dice.random() >= gaps:
                attested = [word, dice.new_word()] if dice.random() < synonyms else [word]
                rows += [(clade.label, f"concept{concept}", *each) for each in attested]
    wordlist = pd.DataFrame(rows, columns=["DOCULECT", "CONCEPT", "FORM", "COGID"])
    wordlist.insert(0, "ID", range(1, len(rows) + 1))
    sound_laws = pd.DataFrame(applied, columns=["branch", "source", "target"])
    return Simulation(wordlist, Tree.from_clade(root).to_newick(), sound_laws, protoforms)


class _Dice(random.Random):
    sets = 0

    def tree(self, doculects: int) -> Clade:
        clades = [Clade(f"L{number}") for number in range(1, doculects + 1)]
        for number in range(1, max(doculects, 2)):
            pair = [clades.pop(self.randrange(len(clades))) for _ in range(min(len(clades), 2))]
            clades.append(Clade(f"N{number}", pair))
        return clades[0]

    def new_word(self) -> Word:
        self.sets += 1
        syllables = (self.choice(CONSONANTS) + self.choice(VOWELS) for _ in range(self.randint(2, 3)))
        return "".join(syllables) + self.choice(["", self.choice(CONSONANTS)]), self.sets

    def sound_laws(self, words: list[Word], count: int) -> dict[str, str]:
        present = sorted(SHIFTS.keys() & {sound for form, _ in words for sound in form})
        return {sound: self.choice(SHIFTS[sound]) for sound in self.sample(present, min(count, len(present)))}

    def inherit(self, word: Word, shifts: dict[str, str], irregularity: float) -> Word:
        sounds = [shifts.get(sound, sound) for sound in word[0]]
        for at, sound in enumerate(sounds):
            if self.random() < irregularity:
                other = self.choice(VOWELS if sound in VOWELS else CONSONANTS)
                sounds[at] = self.choice([other, other, "", sound + other])
        return "".join(sounds) or word[0], word[1]
