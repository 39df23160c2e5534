"""SQuAD's JSON: articles, their paragraphs, and the questions on each."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from nlplab.engine.data.tables import parse_json
from nlplab.engine.errors import InputError

T = TypeVar("T")


def is_squad(text: str) -> bool:
    return bool(re.match(r"\s*[{\[]", text)) and '"qas"' in text and '"paragraphs"' in text


def read_articles(text: str, source: object, read: Callable[[Any], T]) -> list[T]:
    """What `read` makes of each article. If it misses a key, the user is told where."""
    stored: Any = parse_json(text, source)
    found, place = [], "at the top"
    try:
        for number, article in enumerate(stored if isinstance(stored, list) else stored["data"], 1):
            place = f"in article {number}"
            found.append(read(article))
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else "a value has a wrong type"
        raise InputError(f"{source} is not in SQuAD's format: {place}, {cause}.") from None
    return found


def article_text(article: Any) -> str:
    return "\n".join(paragraph["context"] for paragraph in article["paragraphs"])
