"""How the intake reads running text: as paragraphs, or exactly as it was written."""

import re
import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import count, groupby
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from nlplab.engine.data.corpus import Document, split_documents
from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.reader import Reader, text_key
from nlplab.engine.data.sources import SPLIT_WORDS
from nlplab.engine.data.squad import article_text, is_squad, read_articles
from nlplab.engine.data.tables import plain, read_table
from nlplab.engine.data.treebank import SUFFIXES as TREEBANKS
from nlplab.engine.data.treebank import read_conllu
from nlplab.engine.errors import quoted
from nlplab.engine.messages import N_, _

PROSE = (".txt", ".text", ".md", ".tokens", ".raw", "")
TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
TEXT_NAMES = ("text", "content", "body", "sentence", "review", "正文", "内容", "文本")
MIN_HELD_OUT = 200  # characters
KEY_LENGTH = 160  # characters: two paragraphs that begin alike for so long are copies


class Paragraph(NamedTuple):
    text: str
    document: int


def documents(paragraphs: Iterable[Paragraph]) -> list[Document]:
    groups = groupby(paragraphs, lambda paragraph: paragraph.document)
    return [Document("", [paragraph.text for paragraph in group]) for _, group in groups]


class TextReader(Reader[Paragraph]):
    """Without a dev file, dev is the last twentieth of the text."""

    task = N_("running text")
    unit = N_("paragraphs")
    headings = ("text",)
    suffixes: tuple[str, ...] = PROSE + TABLES
    any_depth = joins_data_sets = True
    demo_sentences = 3000

    def __init__(self, settings: Any = None) -> None:
        super().__init__(settings)
        self.numbers = count()  # of the documents
        self.has_train_file = False

    def choose(self, files: list[DataFile]) -> list[DataFile]:
        prose = [file for file in files if PurePosixPath(file.name).suffix in PROSE]
        chosen = prose or [file for file in files if file.name.endswith(TABLES + TREEBANKS)]
        named = (Reader.split_of(self, self._names(file.path.parts)) for file in chosen)
        self.has_train_file = "train" in named
        return chosen

    def split_of(self, names: Sequence[str]) -> str:
        """Every text is used. Without a file named for training, `the-trial.txt` is a book."""
        if not self.has_train_file:
            whole_names = [name.lower().partition(".")[0] for name in names]
            sure = not self.first_release and "trial" not in whole_names
            names = [name for name in whole_names if sure and name in SPLIT_WORDS]
        return super().split_of(self._names(names)) or "train"

    def _names(self, names: Sequence[str]) -> Sequence[str]:
        return names[-1:] if self.first_release else names

    def read(self, file: DataFile) -> list[Paragraph]:
        texts = self.texts(file)
        if not self.first_release and texts[0].startswith("<doc "):  # from WikiExtractor
            texts = re.split(r"(?m)^(?:<doc .*|</doc)>$", texts[0])
        found = [each for text in texts for each in split_documents(text, file.name)]
        numbered = zip(found, self.numbers, strict=False)
        return [Paragraph(text, n) for document, n in numbered for text in document.paragraphs]

    def texts(self, file: DataFile) -> list[str]:
        """The file's text; of a table, that of each row; of a treebank, only the words."""
        text = file.text()
        if self.first_release or not file.name.endswith(TABLES + TREEBANKS):
            return [text]
        if file.name.endswith(TREEBANKS):
            sentences = read_conllu(text, file, need_trees=False)
            return ["\n".join(" ".join(sentence.tree.words) for sentence in sentences)]
        if is_squad(text):
            self.notes.append(_("The text is the passages, without their questions."))
            return read_articles(text, file, article_text)
        table = read_table(text, file, TEXT_NAMES).unnested()
        named = [n for n, name in enumerate(table.names) if plain(name) in TEXT_NAMES]
        column = max(named or range(table.width), key=lambda n: sum(map(len, table.cells(n))))
        name = quoted(table.names[column]) if table.names else column + 1
        self.notes += [*table.notes, _("The text is that of column {column}.", column=name)]
        return table.cells(column)

    def demo(self, split: str) -> list[Paragraph]:
        from nlplab.engine.data.demo import demo_split

        return [Paragraph(each.english_text, 0) for each in demo_split(split, self.demo_sentences)]

    def key(self, example: Paragraph) -> str:
        return text_key(example.text[: 2 * KEY_LENGTH])[:KEY_LENGTH]

    def may_repeat(self, example: Paragraph) -> bool:
        """Headings and short replies recur in any text."""
        return len(example.text[:30].encode()) < 30

    def content(self, example: Paragraph) -> tuple[str, ...]:
        return (example.text,)

    def divide(
        self, examples: list[Paragraph], given: Collection[str], key: Callable[[Paragraph], str]
    ) -> dict[str, list[Paragraph]]:
        left = self.dev_size(sum(len(example.text) for example in examples))
        if "dev" in given or left < MIN_HELD_OUT:
            return {"train": examples}
        train, dev = list(examples), []
        while left > 0:
            text, document = train.pop()
            if cut := self.cut(text, left):
                train.append(Paragraph(text[:cut], document))
            dev.append(Paragraph(text[cut:], document))
            left -= len(text) - cut
        return {"train": train, "dev": dev[::-1]}

    def dev_size(self, characters: int) -> int:
        return min(400_000, characters // 20)

    def cut(self, text: str, wanted: int) -> int:
        """Where dev begins in `text`, if so many characters are still wanted for it."""
        return len(text) - wanted if len(text) > 2 * wanted + MIN_HELD_OUT else 0


class ExactTextReader(TextReader):
    """For a model of every character. Joined, the passages are the text, with its spaces and line
    ends; without a dev file, dev is exactly its last tenth."""

    unit = N_("passages")

    def read(self, file: DataFile) -> list[Paragraph]:
        return self.passages(self.texts(file))

    def passages(self, texts: list[str]) -> list[Paragraph]:
        text = texts[0] if len(texts) == 1 else "".join(f"{each}\n\n" for each in texts if each)
        document = next(self.numbers)
        return [Paragraph(passage, document) for passage in _passages(text)]

    def demo(self, split: str) -> list[Paragraph]:
        return [Paragraph(f"{text}\n", document) for text, document in super().demo(split)]

    def dev_size(self, characters: int) -> int:
        return characters - characters * 9 // 10

    def cut(self, text: str, wanted: int) -> int:
        return max(0, len(text) - wanted)


def _passages(text: str) -> Iterable[str]:
    """A few lines each. The lines themselves decide the cuts, so an edit moves only those near."""
    if not text.strip():
        return
    start = 0
    for line in re.finditer(r".*\n|.+", text):
        length = line.end() - start
        if length > 2000 or (length > KEY_LENGTH and zlib.crc32(line[0].encode()) % 4 == 3):
            yield text[start : line.end()]
            start = line.end()
    if start < len(text):
        yield text[start:]
