"""How often parser-zh finds the root, subject and object of an everyday sentence, from raw text.

python bench/everyday_trees.py [overlap] [test] [dev] [words]      needs NLPLAB_DATA
`dev=MODEL` scores another model, and `test=parser-zh,PYTHON` another installation's.
A sentence is right if the root, its first subject and its object are the gold ones, or absent where
the gold tree has none. Two words match if they share a character's place: 馆 is as good as 图书馆.
The everyday sentences are model-written, and their trees model-labelled.
"""

import subprocess
import sys
from itertools import accumulate, pairwise
from pathlib import Path

from harness import main

# isort: split
from nlplab.engine.data.catalogue import catalogue
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.language import simplified
from nlplab.engine.data.reader import text_key
from nlplab.engine.data.sources import Source
from nlplab.engine.data.treebank import Sentence, Tree, read_conllu
from nlplab.engine.labs.parser.data import TreeReader
from nlplab.engine.labs.parser.parser import Parser
from nlplab.engine.labs.parser.text import words_for
from nlplab.engine.labs.vectors.data import CorpusReader
from nlplab.engine.models import find_model, open_model

TEST = Path(__file__).parent / "everyday" / "test.conllu"
DEV = catalogue()["everyday-trees-zh"].require() / "everyday-dev.conllu"
ROLES = (("nsubj", "csubj"), ("obj",))


def read(path: Path) -> list[Sentence]:
    return read_conllu(path.read_text("utf-8"), path)


def spans(words: list[str]) -> list[tuple[int, int]]:
    return list(pairwise([0, *accumulate(map(len, words))]))


def core(tree: Tree) -> list[set[int]]:
    """The characters of the root, the subject and the object. Empty for one that is absent."""
    places, root = [set(range(*span)) for span in spans(tree.words)], tree.heads.index(0)
    arcs = zip(places, tree.heads, tree.labels, strict=True)
    below = [(place, label) for place, head, label in arcs if head == root + 1]
    found = [[place for place, label in below if label.startswith(role)] for role in ROLES]
    return [places[root], *(each[0] if each else set() for each in found)]


def report(path: Path, model: str, python: str) -> None:
    golds = read(path)
    lines = (line for gold in golds for line in gold.lines if line.startswith("# text = "))
    typed = "\n".join(line.removeprefix("# text = ") for line in lines)
    command = [python, "-m", "nlplab", "parse", "--model", model, "--format", "conllu"]
    output = subprocess.check_output(command, input=typed, encoding="utf-8")
    parsed = {"".join(each.tree.words): core(each.tree) for each in read_conllu(output, model)}
    matches = []
    for gold in golds:
        if found := parsed.get("".join(gold.tree.words)):  # unless it was cut into two sentences
            pairs = zip(core(gold.tree), found, strict=True)
            matches.append([bool(right & ours) or right == ours for right, ours in pairs])
    root, subject, object_ = map(sum, zip(*matches, strict=True))
    parts = f"root {root}, subject {subject}, object {object_}"
    print(f"{model}: {sum(map(all, matches))} of {len(golds)} sentences right ({parts})")


def overlap() -> None:
    tested = {text_key("".join(each.tree.words)) for each in read(TEST)}
    for name, reader in (("parser-zh", TreeReader()), ("vectors-zh", CorpusReader())):
        intake = Intake(find_model(name).run.config().source, reader)
        examples = [each for split in ("train", "dev") for each in intake.read(split)]
        keys = {simplified(reader.key(each)) for each in examples}
        print(f"Test sentences in the data of {name}: {len(tested & keys)}")


def test(model: str = "parser-zh", python: str = sys.executable) -> None:
    report(TEST, model, python)


def dev(model: str = "parser-zh") -> None:
    report(DEV, model, sys.executable)


def words(model: str = "parser-zh") -> None:
    """Segmentation, on GSDSimp's test split."""
    parser, right, total = open_model(model, Parser), 0, 0
    for gold in Intake(Source("ud-chinese-gsdsimp"), TreeReader()).read("test"):
        found = words_for(parser, "".join(gold.words))
        right += len(set(spans(found)) & set(spans(gold.words)))
        total += len(found) + len(gold.words)
    print(f"{model}: word F1 {200 * right / total:.1f}")


if __name__ == "__main__":
    main(scores=(overlap, test, dev, words))
