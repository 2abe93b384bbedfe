import pytest

from kinlang import KinlangError
from kinlang.io.wordlists.trees import read_family, read_trees
from kinlang.linguistics.names import Doculect
from kinlang.linguistics.tree import Tree

DOCULECTS = ["Hawai'i", "Old Maori", "Tongan"]
EXPECTED = "(('Hawai''i','Old Maori')East,Tongan)Root;"
NEXUS = """#NEXUS
[written by a program]
begin trees;
  translate 1 'Hawai''i', 2 Old_Maori, 3 Tongan;
  tree first = [&R] ((1[&rate=1.5]:0.1,2:[&x={1,2}]1e-3)East:0.2,3:1)Root;
  tree second = [&R] ((1,3),2);
end;
"""


def fitted(source, doculects=DOCULECTS, glottocodes=None, clade=None):
    identities = [Doculect(name, glottocode=(glottocodes or {}).get(name, "")) for name in doculects]
    return Tree.from_clade(read_family(source, identities, clade)[0]).to_newick()


@pytest.mark.parametrize(
    "text",
    [
        EXPECTED,
        "((Hawai'i,Old Maori)East,Tongan)Root;",
        '(("Hawai\'i",Old_Maori)East,TONGAN)Root',
        "((Hawai’i,Old_Maori)East,Tongan)Root;",
        "\ufeff[a comment; (with) marks]\r\n(\r\n (Hawai'i : 0.1, Old_Maori[note]:2e-3)"
        "East:1,\r\n Tongan\r\n)Root:0;\r\n",
        "# a remark\n" + EXPECTED,
        "((((Hawai'i),Old_Maori)East)Unary,(Tongan)Tongic)Root;",
        "((Hawai'i,(Old_Maori,Moriori))East,(Tongan,Niuean),(Fijian,,))Root;",
        EXPECTED + "\n((Hawai'i,Tongan),Old_Maori);",
        "(English,Dutch);\n(Tongan,Old_Maori);\n" + EXPECTED,
        NEXUS,
        NEXUS.replace(" ", "\u00a0"),
        "\n" + NEXUS.lower().replace("east", "East").replace("root", "Root"),
    ],
)
def test_trees_as_programs_and_people_write_them(write, text):
    assert fitted(write(text, "tree.txt")) == EXPECTED


def test_polytomies_stay():
    assert fitted("(A,B,C,(D,E,F));", list("ABCDEF")) == "(A,B,C,(D,E,F));"


def test_an_inner_node_can_be_attested():
    newick = fitted("((French,Spanish)Latin,Greek);", ["French", "Greek", "Latin", "Spanish"])
    assert newick == "((Latin,French,Spanish)Latin,Greek);"
    assert fitted(newick, ["French", "Greek", "Latin", "Spanish"]) == newick


def test_names_match_first_and_glottocodes_second():
    codes = {"A": "tong1325", "B1": "maor1246", "B2": "maor1246", "C": "tong1325"}
    tree = "(('Maori [maor1246][mri]',A)East,tong1325);"
    assert fitted(tree, list(codes), codes) == "(((B1,B2)'Maori [maor1246][mri]',A)East,C);"


def test_the_trees_of_several_families_are_joined():
    assert fitted("((A,B),C)one; (X,Y)other; (D,E)two;", list("ABCDE")) == "(((A,B),C)one,(D,E)two);"


def test_a_missing_doculect_is_reported_with_its_near_miss(caplog):
    assert fitted("((Samoan,Tongann),Maori);", ["Maori", "Samoan", "Tongan"]) == "(Samoan,Maori);"
    assert "Tongan (is it the tree's Tongann?)" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no tree"),
        ("((A,B),\nC;", "line 2: the tree ends with a bracket still open"),
        ("(A,B)),\nC;", "line 1: a bracket is closed that was never opened"),
        ("(A,\nB)\n(C,D);", r"line 3: .* '\(' is out of place"),
        ("(A,[B);", r"line 1: .* '\[' is out of place"),
        ("ID\tDOCULECT\n1\tA\n", "line 1: not a Newick or Nexus tree"),
        ("#NEXUS\nbegin trees;\ntree t = ((A,B),C;\nend;", "line 3: the tree ends with a bracket still open"),
        ("#NEXUS\nbegin trees;\ntree ;\nend;", "not valid Nexus"),
        ("#NEXUS\nbegin taxa;\nend;", "holds no tree"),
        ("(X,Y);", "no label matches.*X, Y.*A, B"),
        ("((A,B),A);", "A matches 2 nodes"),
        ("(" * 5000 + "A" + ")" * 5000, "more than 300 levels deep"),
    ],
)
def test_bad_trees_name_the_cause(write, text, message):
    with pytest.raises(KinlangError, match=message):
        fitted(write(text, "tree.nwk"), ["A", "B"])


def test_a_tree_of_the_greatest_depth_is_read():
    newick = "(" * 300 + "L0" + "".join(f",L{n})" for n in range(1, 301)) + ";"
    assert fitted(newick, [f"L{n}" for n in range(301)]) == newick


def test_nexus_with_numbered_taxa_and_marks_in_its_comments(write):
    taxa = "#NEXUS\nbegin taxa; dimensions ntax=3; taxlabels 'Hawai''i' Old_Maori Tongan; end;\n"
    trees = "begin trees;\n[it's; a tree] TREE * 'a=b;' [&lnP=-1] = [&R] ((1,2)East,3)Root;\nend;"
    assert fitted(write(taxa + trees, "tree.nex")) == EXPECTED
    assert (
        fitted(write("#NEXUS\nbegin trees; tree t = ((Hawai'i,Old_Maori)East,Tongan)Root; end;")) == EXPECTED
    )


def test_a_posterior_sample_is_not_read_to_its_end(write):
    text = "#NEXUS\nbegin trees;\n" + "tree t = ((A,B),C);\n" * 100 + "tree t = ((A,"
    assert fitted(write(text, "sample.trees"), list("ABCD")) == "((A,B),C);"
    with pytest.raises(KinlangError, match="the last tree is cut short"):
        list(read_trees(write(text, "sample.trees")))
