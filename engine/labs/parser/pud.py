"""Chinese PUD's trees in the conventions of GSD, so that one parser can learn from both."""

import re

from nlplab.engine.data.language import simplified
from nlplab.engine.data.treebank import Tree

FILE = "zh_pud-ud-test.conllu"

_RENAMED = {
    "case:loc": "case",
    "flat": "flat:foreign",
    "mark:prt": "mark",
    "obl:agent": "nsubj",
    "obl:tmod": "nmod:tmod",
}
# Adverbs to PUD, and marks to GSD.
_LINKS = re.compile("[也都就还才又却但而并亦则便来所以]|但是|可是|而且|并且|所以|然而|于是|甚至")


def in_gsd_conventions(tree: Tree) -> Tree:
    tags, heads, labels = list(tree.tags), list(tree.heads), list(tree.labels)
    for at, word in enumerate(map(simplified, tree.words)):
        label, head = tree.labels[at], tree.heads[at] - 1
        labels[at] = _RENAMED.get(label, label)
        if label in ("mark:rel", "mark:adv"):
            tags[at] = "SCONJ"
        elif label in ("advmod", "mark:prt") and _LINKS.fullmatch(word) and at < head:
            tags[at], labels[at] = "SCONJ", "mark"
        elif label == "discourse:sp" and word in "了的":
            labels[at] = "discourse"
        elif label == "dep":  # a clause beside another
            labels[at] = "advcl" if at < head else "parataxis"
        elif label == "amod" and word.startswith("第"):
            tags[at], labels[at] = "NUM", "nummod"
        elif label == "compound" and (head != at + 1 or len(tree.words[head]) > 1):
            labels[at] = "nmod"  # GSD's compounds are a stem and its suffix

    # In 一 本 书, PUD hangs the numeral on the classifier, and GSD the classifier on the numeral.
    for at in range(1, len(heads)):
        is_counter = labels[at] == "clf" or (labels[at] == "nmod" and tree.words[at] in "年月")
        if is_counter and heads[at - 1] == at + 1 and labels[at - 1] in ("nummod", "det"):
            noun = heads[at]
            heads = [noun if head == at + 1 and n < at else head for n, head in enumerate(heads)]
            heads[at], labels[at] = at, "clf"
    return Tree(tree.words, tags, heads, labels)
