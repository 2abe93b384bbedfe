from typing import Annotated

import typer

from kinlang.cli.evaluate import score_table

SHOWN_CONCEPTS = ("hand", "bird", "sky", "moon", "head")


def demo(
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIR", help="The folder for the inputs and results.")
    ] = "kinlang-demo",
) -> None:
    """Find cognates in a small Polynesian word list."""
    import kinlang

    words = kinlang.demo(output)
    run = f"{output}/polynesian.zarr"
    print(
        f"{len(words)} words of {words['DOCULECT'].nunique()} Polynesian languages, a model-compiled example."
    )
    print("\nSome of the cognate sets found:")
    for concept in SHOWN_CONCEPTS:
        sets = words[words["CONCEPT"] == concept].groupby("AUTOCOGID")["FORM"].unique()
        print(f"  {concept:7}{'  |  '.join(map(', '.join, sets))}")

    laws = kinlang.open_run(run).sound_laws()
    changes = laws[laws["source"] != laws["target"]].nlargest(6, "count")
    print("\nThe commonest sound changes learned:")
    for branch, source, target, count in changes[["branch", "source", "target", "count"]].to_numpy():
        print(f"  {branch:20}{source or '∅'} > {target or '∅'}   {count:.0f} times")
    print(
        f"\nAgreement with the list's own, model-labelled sets:\n{score_table(dict(kinlang.evaluate(run)))}"
    )
    print(f"\nThe sets are in {output}/cognates.tsv. To run the same steps on your own list:")
    print("  kinlang cognates words.tsv --tree family.nwk -o run.zarr\n  kinlang export run.zarr -o run.tsv")
