import pytest

from nlplab.engine.data.treebank import Tree, looks_like_conllu, read_conllu
from nlplab.engine.errors import InputError

TREE = Tree(["Dogs", "bark", "#"], ["NOUN", "VERB", "SYM"], [2, 0, 2], ["nsubj", "root", "punct"])


def written(row, above=""):
    words = zip(TREE.words, TREE.tags, TREE.heads, TREE.labels, strict=True)
    sentence = "".join(
        row.format(id=n, zero=n - 1, word=word, tag=tag, head=head, label=label) + "\n"
        for n, (word, tag, head, label) in enumerate(words, 1)
    )
    return f"{above}{sentence}\n{sentence}"


PLUS = written(
    "{id}\t{word}\t{tag}\t{head}\t{label}\tO",
    "# global.columns = ID FORM UPOS HEAD DEPREL NAMED:ENTITY\n# sent_id = 1\n",
)


@pytest.mark.parametrize(
    "text",
    [
        PLUS,
        written("{word}\t{label}\t{head}\t{tag}", "# global.columns = FORM DEPREL HEAD UPOS\n"),
        written("{id}\t{word}\t_\t{tag}\t_\t_\t{head}\t{label}"),
        written("{id}  {word}   _ {tag} _ _ {head} {label} _ _"),
        written("{id} {word} _ {tag} _ _ {head} {label}"),
        written("{id}\t{word}\t_\t_\t{tag}\t_\t_\t_\t{head}\t_\t{label}\t_\t_\t_\tA0"),
        written("{word}\t{tag}\t{head}\t{label}"),
    ],
    ids=["plus", "plus without ids", "x", "spaces", "x with spaces", "2009", "malt"],
)
def test_relatives_of_conllu_give_the_same_trees(text):
    assert looks_like_conllu(text)
    assert [sentence.tree for sentence in read_conllu(text, "f")] == [TREE, TREE]


def test_an_extra_column_is_kept_and_the_output_is_plain_conllu():
    output = read_conllu(PLUS, "f")[0].conllu(TREE)
    assert output.startswith("# sent_id = 1\n1\tDogs\t_\tNOUN\t_\t_\t2\tnsubj\t_\tNAMED:ENTITY=O\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (written("{id}\t{tag}", "# global.columns = ID UPOS\n"), "CoNLL-U Plus.*no FORM"),
        (PLUS.replace("\tO\n", "\n", 1), "line 3: this treebank has 6 columns"),
        (written("{zero}\t{word}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t_"), "expected word 1"),
        (written("{id},{word},_,{tag},_,_,{head},{label},_,_"), "10 tab-separated"),
        (written("{id}\t{word}\t{tag}", "# sent_id = 1\n"), "line 2: CoNLL-U has 10"),
        (written("{id}\t{word}\t{tag}\t{head}\t{label}"), "line 1: CoNLL-U has 10"),
    ],
)
def test_what_is_nearly_conllu_is_refused_by_name(text, message):
    assert looks_like_conllu(text)
    with pytest.raises(InputError, match=message):
        read_conllu(text, "f")


@pytest.mark.parametrize(
    "text",
    [
        "1\tThe cat sat.\n2\tThe dog ran.\n",
        "1 cup of flour and then 2 eggs\n2 cups of milk\n",
        "# A title\n1 thing\n",
    ],
)
def test_numbered_prose_is_prose(text):
    assert not looks_like_conllu(text)
