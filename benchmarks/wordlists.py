"""The published word lists, and their trees."""

from pathlib import Path

from benchmarks.measure import data_folder

LISTS = data_folder() / "wordlists"
GLOTTOLOG = "glottolog/classification.nex"
FORMOSAN = "abvd/formosan.tsv"
DEV = {
    FORMOSAN: "abvd/formosan.nwk",
    "dev/austronesian-210-20.tsv": GLOTTOLOG,
    "dev/indoeuropean-207-20.tsv": GLOTTOLOG,
    **{
        f"dev/{name}.tsv": None
        for name in ("bai-110-09", "chinese-140-15", "japanese-200-10", "obugrian-110-21")
    },
    **{f"cldf/{name}": GLOTTOLOG for name in ("dravlex", "walworthpolynesian", "iecor")},
}
FAMILIES = [f"test/{name}.tsv" for name in ("aa-58-200", "an-45-210", "ie-42-208", "pn-67-183", "st-64-110")]
OCEANIC, AUSTRONESIAN, ALL = "abvd/oceanic.tsv", "abvd/austronesian-471.tsv", "abvd/austronesian-all.tsv.gz"


def name_of(wordlist):
    return Path(wordlist).name.partition(".")[0]


def tree_of(wordlist):
    tree = DEV.get(wordlist, wordlist.partition(".")[0] + ".nwk")
    return tree and LISTS / tree
