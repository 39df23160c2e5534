"""SQuAD's JSON: articles, their paragraphs, and the questions on each."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from nlplab.engine.data.tables import parse_json
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

T = TypeVar("T")


def is_squad(text: str) -> bool:
    return bool(re.match(r"\s*[{\[]", text)) and '"qas"' in text and '"paragraphs"' in text


def read_articles(text: str, source: object, read: Callable[[Any], T]) -> list[T]:
    """What `read` makes of each article. If it misses a key, the user is told where."""
    stored: Any = parse_json(text, source)
    found, place = [], _("at the top")
    try:
        for number, article in enumerate(stored if isinstance(stored, list) else stored["data"], 1):
            place = _("in article {number}", number=number)
            found.append(read(article))
    except (KeyError, TypeError, AttributeError) as error:
        cause = _("a value has a wrong type")
        if isinstance(error, KeyError):
            cause = _("{key} is missing", key=error)
        message = _("{source} is not in SQuAD's format: {place}, {cause}.")
        raise InputError(message.format(source=source, place=place, cause=cause)) from None
    return found


def article_text(article: Any) -> str:
    return "\n".join(paragraph["context"] for paragraph in article["paragraphs"])
