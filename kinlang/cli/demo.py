from typing import Annotated, Any

import typer

from kinlang.cli.evaluate import cognate_table

SHOWN_CONCEPTS = ("hand", "bird", "sky", "moon", "head")


def demo(
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIR", help="The folder for the inputs and results.")
    ] = "kinlang-demo",
) -> None:
    """Find Polynesian cognates and tag Spanish, on small examples."""
    import kinlang

    results = kinlang.demo(output)
    _show_cognates(results.cognates, f"{output}/polynesian.zarr")
    print("\nTAGGING. A tagger trained on 40 model-labelled Spanish sentences, on new text (* unseen):\n")
    for word in results.tagged.query("sentence < 2").itertuples():
        print(f"  {f'{word.form}' + '*' * (not word.known):14}{word.lemma:13}{word.upos:7}{word.feats}")
    print(f"\nThe inputs and results are in {output}. On your own data:\n")
    print("  kinlang cognates words.tsv --tree family.nwk -o run.zarr")
    print("  kinlang train treebank.conllu -o model.zarr && kinlang tag model.zarr text.txt -o tagged.conllu")


def _show_cognates(words: Any, run: str) -> None:
    import kinlang

    print(
        f"COGNATES. A model-compiled list of {len(words)} words in {words['DOCULECT'].nunique()} "
        "Polynesian languages."
    )
    print("\nSome of the sets found:")
    for concept in SHOWN_CONCEPTS:
        sets = words[words["CONCEPT"] == concept].groupby("AUTOCOGID")["FORM"].unique()
        print(f"  {concept:7}{'  |  '.join(map(', '.join, sets))}")

    laws = kinlang.open_run(run).sound_laws()
    changes = laws[laws["source"] != laws["target"]].nlargest(6, "count")
    print("\nThe commonest sound changes learned:")
    for branch, source, target, count in changes[["branch", "source", "target", "count"]].to_numpy():
        print(f"  {branch:13}{source or '∅'} > {target or '∅'}   {count:.0f} times")
    print(
        "\nAgreement with the list's own, model-labelled sets:\n"
        f"{cognate_table(kinlang.evaluate(run).to_dict())}"
    )
