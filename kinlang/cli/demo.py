from typing import Annotated, Any

import typer

from kinlang.cli.evaluate import cognate_table

SHOWN_CONCEPTS = ("hand", "bird", "sky", "moon", "head")


def demo(
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIR", help="The folder for the inputs and results.")
    ] = "kinlang-demo",
) -> None:
    """Find Polynesian cognates, reconstruct their ancestors and tag Spanish, on small examples."""
    import kinlang

    results = kinlang.demo(output)
    _show_cognates(results.cognates, f"{output}/polynesian.zarr")
    print("\nTAGGING. A tagger trained on 40 model-labelled Spanish sentences, on new text (* unseen):\n")
    for word in results.tagged.query("sentence < 2").itertuples():
        print(f"  {f'{word.form}' + '*' * (not word.known):14}{word.lemma:13}{word.upos:7}{word.feats}")
    print(
        f"\nThe inputs and results are in {output}, where cognates.html shows the trees. On your own data:\n"
    )
    print("  kinlang cognates words.tsv --tree family.nwk -o run.zarr")
    print("  kinlang train treebank.conllu -o model.zarr && kinlang tag model.zarr text.txt -o tagged.conllu")


def _show_cognates(words: Any, run: str) -> None:
    import kinlang

    print(
        f"COGNATES. A model-compiled list of {len(words)} words in {words['DOCULECT'].nunique()} "
        "Polynesian languages."
    )
    print("\nSome of the sets found, with their reconstructed ancestors:")
    for concept in SHOWN_CONCEPTS:
        sets = words[words["CONCEPT"] == concept].groupby(["AUTOCOGID", "PROTOFORM"])["FORM"].unique()
        shown = (f"*{ancestor} > {', '.join(forms)}" for (_, ancestor), forms in sets.items())
        print(f"  {concept:7}{'  |  '.join(shown)}")

    print("\nThe commonest sound changes learned:")
    for law in kinlang.open_run(run).sound_changes().nlargest(6, "count").to_dict("records"):
        change = f"{law['source'] or '∅'} > {law['target'] or '∅'} {law['context']}"
        print(f"  {law['branch']:13}{change:11}{law['count']:3} times, as in {law['examples'].split(';')[0]}")
    print(
        "\nAgreement with the list's own, model-labelled sets:\n"
        f"{cognate_table(kinlang.evaluate(run).to_dict())}"
    )
