"""A typed text as a GPT's prompt, with a word on any of it that the model cannot know."""

from collections.abc import Sequence
from dataclasses import replace

from nlplab.engine.decoding.sampling import EncodedPrompt
from nlplab.engine.inspect.reading import read_last
from nlplab.engine.labs.gpt.vocabulary import Vocabulary
from nlplab.engine.messages import _


def read_prompt(vocabulary: Vocabulary, text: str, limit: int, why: str = "") -> EncodedPrompt:
    prompt = read_last(vocabulary.pieces, text, vocabulary.start, limit, why)
    return replace(prompt, notes=prompt.notes + unseen_note(vocabulary, prompt.ids))


def unseen_note(vocabulary: Vocabulary, ids: Sequence[int]) -> list[str]:
    unseen, at, texts = set(vocabulary.unseen) - {vocabulary.start}, 0, []
    for text, count in vocabulary.pieces.spelling.groups(ids):
        if unseen.intersection(ids[at : at + count]):
            texts.append(text)
        at += count
    listed = " ".join(map(repr, list(dict.fromkeys(texts))[:8]))
    return [_("The model never saw these in training: {tokens}.", tokens=listed)] if texts else []
