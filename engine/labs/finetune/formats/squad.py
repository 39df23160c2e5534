"""Questions in SQuAD's JSON: articles, their paragraphs, and the questions on each."""

import re
from typing import Any

from nlplab.engine.data.tables import parse_json
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.list_cells import answers_of


def is_squad(text: str) -> bool:
    return bool(re.match(r"\s*[{\[]", text)) and '"qas"' in text and '"paragraphs"' in text


def read_squad(text: str, source: object) -> list[Example]:
    stored: Any = parse_json(text, source)
    examples, place = [], "at the top"
    try:
        for number, article in enumerate(stored if isinstance(stored, list) else stored["data"], 1):
            place = f"in article {number}"
            for paragraph in article["paragraphs"]:
                for item in paragraph["qas"]:
                    question, passage = item["question"].strip(), paragraph["context"] + ""
                    answers = answers_of(item.get("answers"))
                    title = str(article.get("title") or "")
                    examples.append(Example.of_question(question, passage, answers, title))
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else "a value has a wrong type"
        raise InputError(f"{source} is not in SQuAD's format: {place}, {cause}.") from None
    return examples
