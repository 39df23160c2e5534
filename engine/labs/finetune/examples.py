"""One form for the examples of all four tasks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    text: str  # a sentence, the first of a pair, a question, or words with spaces between them
    second: str = ""  # the second sentence, or the passage
    labels: tuple[str, ...] = ()  # the class, a tag for each word, or every accepted answer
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
            around = max(0, offset)
            nearest = passage.find(text, around), passage.rfind(text, 0, around + len(text))
            if places := [place for place in nearest if place >= 0]:
                start = min(places, key=lambda place: abs(place - offset))
                labels = tuple(dict.fromkeys([text, *texts]))
                return cls(question, passage, labels, start=start, article=article)
        return cls(question, passage, tuple(texts), article=article)
