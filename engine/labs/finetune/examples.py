"""One form for the examples of all four tasks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    text: str  # a sentence, the first of a pair, a question, or words with spaces between them
    second: str = ""  # the second sentence, or the passage
    labels: tuple[str, ...] = ()  # the classes, a tag for each word, or every accepted answer
    words: tuple[str, ...] = ()
    start: int = -1  # where the first answer is in the passage; -1 if it is not there
    article: str = ""  # the title above the passage

    @classmethod
    def of_words(cls, words: list[str], tags: list[str] | None = None) -> "Example":
        return cls(" ".join(words), labels=tuple(tags or ()), words=tuple(words))

    @classmethod
    def of_question(
        cls, question: str, passage: str, answers: list[tuple[str, int]], article: str = ""
    ) -> "Example":
        """`answers` come with their offsets, which are often a little off: the nearest counts."""
        answers = [(text.strip(), offset) for text, offset in answers if text.strip()]
        texts = [text for text, _ in answers]
        for text, offset in answers:
            if (start := nearest_place(text, passage, offset)) >= 0:
                labels = tuple(dict.fromkeys([text, *texts]))
                return cls(question, passage, labels, start=start, article=article)
        return cls(question, passage, tuple(texts), article=article)


def nearest_place(part: str, text: str, offset: int) -> int:
    """Where `part` stands in `text`, as near to `offset` as may be; -1 if nowhere."""
    around = max(0, offset)
    nearest = text.find(part, around), text.rfind(part, 0, around + len(part))
    return min((at for at in nearest if at >= 0), key=lambda at: abs(at - offset), default=-1)
