"""The questions in SQuAD's JSON."""

from typing import Any

from nlplab.engine.data.squad import read_articles
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.list_cells import answers_of


def read_squad(text: str, source: object) -> list[Example]:
    return [example for article in read_articles(text, source, _questions) for example in article]


def _questions(article: Any) -> list[Example]:
    examples = []
    for paragraph in article["paragraphs"]:
        for item in paragraph["qas"]:
            question, passage = item["question"].strip(), paragraph["context"] + ""
            answers = answers_of(item.get("answers"))
            title = str(article.get("title") or "")
            examples.append(Example.of_question(question, passage, answers, title))
    return examples
