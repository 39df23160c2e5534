"""`demo` data: synthetic English and Chinese sentences that mean the same, with their trees.

A small grammar builds both languages at once. "With" is ambiguous on purpose: a tool hangs on
the verb ("saw him with a telescope"), and something worn on the noun ("the man with a hat").
"""

import random
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from nlplab.assets import ASSETS
from nlplab.engine.data.sources import hold_out
from nlplab.engine.data.treebank import Tree, read_conllu

SIZES = {"train": 3000, "dev": 200, "test": 200}
MEASURE_WORDS = {"people": "个", "animals": "只", "foods": "个", "texts": "本", "things": "个"}
# Each kind of verb: what it takes as an object, and what it can be done with.
FRAMES = {
    "people_verbs": (["people"], None),
    "seeing_verbs": (["people", "people", "animals"], "lenses"),
    "animals_verbs": (["animals"], None),
    "foods_verbs": (["foods"], "cutlery"),
    "texts_verbs": (["texts"], "pens"),
    "things_verbs": (["things"], "tools"),
    "having_verbs": (["foods", "texts", "things"], None),
    "lone_verbs": ([], None),
}


@dataclass(frozen=True)
class DemoSentence:
    english: Tree
    chinese: Tree

    @property
    def english_text(self) -> str:
        return " ".join(self.english.words[:-1]).replace(" ,", ",") + self.english.words[-1]

    @property
    def chinese_text(self) -> str:
        return "".join(self.chinese.words)


@dataclass
class Node:
    """A word and its dependents on each side, nearest first."""

    word: str
    tag: str
    left: list[tuple[str, "Node"]] = field(default_factory=list)
    right: list[tuple[str, "Node"]] = field(default_factory=list)

    def before(self, label: str, dependent: "Node | str", tag: str = "") -> "Node":
        self.left.append((label, Node(dependent, tag) if isinstance(dependent, str) else dependent))
        return self

    def after(self, label: str, dependent: "Node | str", tag: str = "") -> "Node":
        self.right.append(
            (label, Node(dependent, tag) if isinstance(dependent, str) else dependent)
        )
        return self

    def walk(self, label: str, head: "Node | None") -> Iterator[tuple["Node", str, "Node | None"]]:
        for relation, dependent in reversed(self.left):
            yield from dependent.walk(relation, self)
        yield self, label, head
        for relation, dependent in self.right:
            yield from dependent.walk(relation, self)

    def tree(self) -> Tree:
        nodes, labels, heads = zip(*self.walk("root", None), strict=True)
        number = {id(node): index for index, node in enumerate([None, *nodes])}
        words = [node.word for node in nodes]
        for index, following in enumerate(words[1:]):
            if words[index] == "a" and following.startswith((*"aeiou", "hon")):
                words[index] = "an"
        words[0] = words[0][0].upper() + words[0][1:]
        return Tree(words, [n.tag for n in nodes], [number[id(h)] for h in heads], list(labels))


Pair = tuple[Node, Node]  # English, Chinese


@cache
def lexicon() -> dict[str, list[tuple[list[str], str]]]:
    """For each kind of word, its entries: (English forms, Chinese)."""
    kinds = tomllib.loads((ASSETS / "demo" / "lexicon.toml").read_text("utf-8"))
    return {
        kind: [(entry.split(":")[0].split("/"), entry.split(":")[1]) for entry in entries.split()]
        for kind, entries in kinds.items()
    }


class Grammar:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def word(self, kind: str, tag: str, form: int = 0) -> Pair:
        forms, chinese = self.random.choice(lexicon()[kind])
        return Node(forms[form] if form < len(forms) else forms[0] + "s", tag), Node(chinese, tag)

    def noun_phrase(self, kind: str, subject: bool = False, simple: bool = False) -> Pair:
        if kind == "people" and self.chance(0.5 if subject else 0.25):
            if self.chance(0.35):
                return self.word("names", "PROPN")
            return self.word("pronouns", "PRON", form=not subject)
        plural = not subject and self.chance(0.2)
        en, zh = self.word(kind, "NOUN", form=plural)
        if self.chance(0.35):
            quality = self.word(f"{kind}_qualities", "ADJ")
            en.before("amod", quality[0])
            zh.before("amod", quality[1].after("mark:rel", "的", "SCONJ"))
        if not plural and self.chance(0.2):
            owner = self.word("possessives", "PRON")
            zh.before("nmod", owner[1].after("case", "的", "PART"))
            return en.before("nmod:poss", owner[0]), zh
        if plural:
            counter = self.word("numbers", "NUM")
        else:
            english, chinese = self.random.choice(
                [("the", "那")] * 3 + [("a", "一"), ("this", "这")]
            )
            counter = Node(english, "DET"), Node(chinese, "NUM" if chinese == "一" else "DET")
        counter[1].after("clf", MEASURE_WORDS[kind], "NOUN")
        if kind == "people" and not simple and self.chance(0.35):
            self.describe_person(en, zh)
        for noun, word in zip((en, zh), counter, strict=True):
            noun.before("nummod" if word.tag == "NUM" else "det", word)
        return en, zh

    def describe_person(self, en: Node, zh: Node) -> None:
        if self.chance(0.6):
            worn = self.word("clothes", "NOUN")
            en.after("nmod", worn[0].before("det", "a", "DET").before("case", "with", "ADP"))
            clause = Node("戴", "VERB").after("obj", worn[1])
        else:
            relative, clause = self.verb_phrase(form=1, simple=True)
            en.after("acl:relcl", relative.before("nsubj", "who", "PRON"))
        zh.before("acl:relcl", clause.after("mark:rel", "的", "SCONJ"))

    def verb_phrase(self, form: int, simple: bool = False, done: bool = False) -> Pair:
        """`form` is 0 for the base form, 1 for the past and 2 for -ing. `done` adds 了."""
        kind = self.random.choice([*FRAMES, "seeing_verbs", "having_verbs"])
        objects, tool_kind = FRAMES[kind]
        en, zh = self.word(kind, "VERB", form)
        if done:
            zh.after("aux", "了", "AUX")
        if objects:
            thing = self.noun_phrase(self.random.choice(objects), simple=simple)
            en.after("obj", thing[0])
            zh.after("obj", thing[1])
        if tool_kind and not simple and self.chance(0.35):
            tool = self.word(tool_kind, "NOUN")
            en.after("obl", tool[0].before("det", "a", "DET").before("case", "with", "ADP"))
            zh.before("obl", tool[1].before("case", "用", "ADP"))
        if not simple and self.chance(0.25):
            place = self.word("places", "NOUN")
            en.after("obl", place[0].before("det", "the", "DET").before("case", "in", "ADP"))
            zh.before("obl", place[1].before("case", "在", "ADP"))
        return en, zh

    def predicate(self, question: bool, simple: bool) -> tuple[Node, Node, Node | None]:
        """Also gives the English auxiliary, which a question puts before the subject."""
        kind = self.random.choice(["past"] * 4 + ["denied", "modal", "modal", "going on", "wish"])
        if kind == "past" or (question and kind in ("denied", "wish")):
            en, zh = self.verb_phrase(0 if question else 1, simple, done=True)
            if not question and self.chance(0.2):
                manner = self.word("manners", "ADV")
                en.before("advmod", manner[0])
                zh.before("advmod", manner[1])
            return *self.dated(en, zh, "past_times"), Node("did", "AUX") if question else None
        if kind == "going on":
            en, zh = self.verb_phrase(2, simple)
            placed = bool(zh.left) and zh.left[-1][1].left[-1][1].word == "在"
            return en, zh.before("advmod", "正" if placed else "正在", "ADV"), Node("be", "AUX")
        en, zh = self.verb_phrase(0, simple)
        if kind == "denied":
            en.before("advmod", "not", "PART")
            return en, zh.before("advmod", "没有", "ADV"), Node("did", "AUX")
        if kind == "modal":
            modal = self.word("modals", "AUX")
            return *self.dated(en, zh.before("aux", modal[1]), "future_times"), modal[0]
        wish = self.word("wanting_verbs", "VERB")
        en.before("mark", "to", "PART")
        return wish[0].after("xcomp", en), wish[1].after("xcomp", zh), None

    def dated(self, en: Node, zh: Node, kind: str) -> Pair:
        if self.chance(0.2):
            time = self.word(kind, "NOUN")
            en.after("obl:unmarked", time[0])
            zh.before("nmod:tmod", time[1])
        return en, zh

    def clause(self, question: bool = False, simple: bool = False) -> Pair:
        shape = self.random.choice(
            ["action"] * 8 + ["quality", "quality", "role", "state", "state"]
        )
        kind = self.random.choice([*MEASURE_WORDS]) if shape == "quality" else "people"
        subject = self.noun_phrase(kind, subject=True, simple=simple)
        third_person = subject[0].word not in ("I", "you", "we", "they")
        helper: Node | None = Node("be", "AUX")
        if shape == "action":
            en, zh, helper = self.predicate(question, simple)
        elif shape == "state":
            en, zh = self.word("state_verbs", "VERB", form=third_person and not question)
            thing = self.noun_phrase(self.random.choice([*MEASURE_WORDS]), simple=simple)
            en.after("obj", thing[0])
            zh.after("obj", thing[1])
            helper = Node("does" if third_person else "do", "AUX") if question else None
        elif shape == "role":
            en, zh = self.word("people", "NOUN", form=subject[0].word in ("we", "they"))
            if subject[0].word not in ("we", "they"):
                en.before("det", "a", "DET")
                zh.before("nummod", Node("一", "NUM").after("clf", "个", "NOUN"))
            zh.before("cop", "是", "AUX")
        else:
            en, zh = self.word(f"{kind}_qualities", "ADJ")
            if very := self.chance(0.4):
                en.before("advmod", "very", "ADV")
            zh.before("advmod", "非常" if very else "很", "ADV")
        if helper and helper.word == "be":
            helper.word = "is" if third_person else "am" if subject[0].word == "I" else "are"
        link = "cop" if shape in ("role", "quality") else "aux"
        outwards = [(link, helper), ("nsubj", subject[0])][:: -1 if question else 1]
        en.left += [(label, node) for label, node in outwards if node]
        return en, zh.before("nsubj", subject[1])

    def statement(self) -> Pair:
        kind = self.random.choice(["plain"] * 7 + ["report", "cause", "joined"])
        if kind == "plain":
            return self.clause()
        second = self.clause(simple=True)
        if kind == "report":
            en, zh = self.word("saying_verbs", "VERB")
            speaker = self.noun_phrase("people", subject=True, simple=True)
            en.before("nsubj", speaker[0]).after("ccomp", second[0].before("mark", "that", "SCONJ"))
            return en, zh.before("nsubj", speaker[1]).after("ccomp", second[1])
        en, zh = self.clause(simple=True)
        if kind == "cause":
            english, chinese = self.random.choice([("because", "因为"), ("although", "虽然")])
            en.after("advcl", second[0].before("mark", english, "SCONJ"))
            reason = second[1].before("mark", chinese, "SCONJ").after("punct", "，", "PUNCT")
            return en, zh.before("advcl", reason)
        english, chinese = self.random.choice([("and", "而且"), ("but", "但是")])
        for first, rest, word, comma in zip(
            (en, zh), second, (english, chinese), ",，", strict=True
        ):
            first.after("conj", rest.before("cc", word, "CCONJ").before("punct", comma, "PUNCT"))
        return en, zh

    def question(self) -> Pair:
        kind = self.random.choice(["whether", "whether", "who", "why"])
        if kind == "who":
            en, zh = self.verb_phrase(1, done=True)
            return en.before("nsubj", "who", "PRON"), zh.before("nsubj", "谁", "PRON")
        en, zh = self.clause(question=True)
        if kind == "why":
            return en.before("advmod", "why", "ADV"), zh.before("advmod", "为什么", "ADV")
        return en, zh.after("discourse:sp", "吗", "PART")

    def sentence(self) -> DemoSentence:
        asks = self.chance(0.25)
        en, zh = self.question() if asks else self.statement()
        en.after("punct", "?" if asks else ".", "PUNCT")
        zh.after("punct", "？" if asks else "。", "PUNCT")
        return DemoSentence(en.tree(), zh.tree())


def generate(count: int, seed: int = 0) -> list[DemoSentence]:
    """`count` different sentences. A longer list begins with the shorter one of the same seed."""
    grammar = Grammar(seed)
    sentences: dict[str, DemoSentence] = {}
    while len(sentences) < count:
        sentence = grammar.sentence()
        sentences.setdefault(sentence.english_text, sentence)
    return list(sentences.values())


def demo_split(split: str, train_size: int = SIZES["train"]) -> list[DemoSentence]:
    """`train`, `dev` or `test`. No sentence is in two, whatever the training size."""
    start = {"test": 0, "dev": SIZES["test"], "train": SIZES["test"] + SIZES["dev"]}[split]
    return generate(start + (train_size if split == "train" else SIZES[split]))[start:]


def demo_treebank(split: str) -> list[Tree]:
    """Generated English trees, and freely written sentences that the starter parser labelled."""
    path = ASSETS / "demo" / "written.conllu"
    written = [sentence.tree for sentence in read_conllu(path.read_text("utf-8"), path)]
    train, held = hold_out(written, key=lambda tree: " ".join(tree.words))
    share = {"train": train, "dev": held[::2], "test": held[1::2]}[split]
    return [sentence.english for sentence in demo_split(split, 1200)] + share
