"""From what the user typed or saved to trees: choosing a model, and splitting words its way."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from nlplab.engine.data.language import (
    HAN,
    half_width,
    main_script,
    script_name,
    simplified,
    split_mixed,
    split_sentences,
    split_words,
)
from nlplab.engine.data.treebank import Sentence, Tree, looks_like_conllu, read_conllu
from nlplab.engine.errors import InputError
from nlplab.engine.labs.parser.lab import LAB, MAX_WORDS
from nlplab.engine.labs.parser.parser import Parser
from nlplab.engine.labs.parser.segmenter import cuts
from nlplab.engine.labs.parser.vocabulary import Vocabulary
from nlplab.engine.messages import _, join_sentences
from nlplab.engine.models import find_model, open_model
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.starters import starter_for, starter_reading

MOST_GAPS = 10 * MAX_WORDS  # each costs far more than the dictionary segmenter spends on it


@dataclass(frozen=True)
class Parsed:
    sentences: list[Sentence]
    trees: list[Tree]
    warnings: list[str]


def words_for(parser: Parser, sentence: str) -> list[str]:
    """Split as the parser's treebank would."""
    is_mixed = parser.vocabulary.script == "Latin" and HAN.search(sentence)
    words = split_mixed(sentence) if is_mixed else split_words(sentence)
    if len(words) > 4 * MAX_WORDS:  # it will be refused however it is cut or joined
        return words
    if not is_mixed and HAN.search(sentence) and len(sentence) <= MOST_GAPS:
        return [word for text in sentence.split() for word in _segment(parser.vocabulary, text)]
    return list(_join_syllables(parser, words)) if parser.vocabulary.spaced_words else words


def _segment(vocabulary: Vocabulary, text: str) -> list[str]:
    """The words are as typed: folding keeps every character in its place."""
    folded = half_width(simplified(text) if vocabulary.simplifies else text)
    return [text[start:end] for start, end in pairwise(cuts(folded, vocabulary.boundaries))]


def _join_syllables(parser: Parser, syllables: list[str]) -> Iterator[str]:
    """Vietnamese words have spaces in them: take the longest that the treebank had."""
    start = 0
    while start < len(syllables):
        joins = (" ".join(syllables[start : start + size]) for size in (4, 3, 2))
        yield (word := next(filter(parser.vocabulary.knows, joins), syllables[start]))
        start += word.count(" ") + 1


def script_warning(parser: Parser, model: Model, sentences: Sequence[Sequence[str]]) -> str | None:
    known = parser.vocabulary.script
    scripts = Counter(main_script("".join(words)) for words in sentences)
    foreign = Counter({script: n for script, n in scripts.items() if script not in ("", known)})
    if not foreign:
        return None
    script = foreign.most_common(1)[0][0]
    if len(sentences) == 1:
        warning = _(
            "This text is mostly in {script} script, and {model} learnt from {known} text: "
            "expect nonsense."
        )
    else:
        warning = _(
            "{count:,} of the sentences are mostly in {script} script, and {model} learnt from "
            "{known} text: expect nonsense."
        )
    if starter := starter_reading(script, LAB.starter):
        advice = _("Use the model {starter}, or use `nlplab train parser --data TREEBANK`.")
    else:
        advice = _("Get a treebank for it, or use `nlplab train parser --data TREEBANK`.")
    names = {"script": script_name(script), "known": script_name(known or "other")}
    warning = warning.format(count=foreign.total(), model=model.name, **names)
    return join_sentences(warning, advice.format(starter=starter))


def parse_text(text: str, model: Model | None = None, source: object = _("the text")) -> Parsed:
    """Parse plain text or CoNLL-U. Without a model, each sentence gets its script's starter."""
    model_for = _chooser(model)
    if not (sentences := _read(text, model_for, source)):
        raise InputError(_("There is nothing to parse in {source}.", source=source))
    return _parse(sentences, model_for)


def parse_texts(texts: Sequence[str], model: Model | None) -> tuple[list[list[Tree]], list[str]]:
    """Each text's trees, all parsed in the same batches, and warnings."""
    model_for = _chooser(model)
    names = [_("text {number}", number=n + 1) for n in range(len(texts))]
    if len(texts) == 1:
        names = [_("the text")]
    read = [_read(text, model_for, name) for text, name in zip(texts, names, strict=True)]
    parsed = _parse([sentence for sentences in read for sentence in sentences], model_for)
    trees = iter(parsed.trees)
    return [[next(trees) for _sentence in sentences] for sentences in read], parsed.warnings


def _chooser(model: Model | None) -> Callable[[str], Model]:
    starter = cache(find_model)
    return lambda sentence: model or starter(starter_for(sentence, LAB.starter))


def _read(text: str, model_for: Callable[[str], Model], source: object) -> list[Sentence]:
    if looks_like_conllu(text):
        sentences = read_conllu(text, source, need_trees=False)
        for sentence in sentences:
            _check_length(sentence.tree.words, source, sentence.line)
    else:
        sentences = []
        for number, line in enumerate(text.split("\n"), 1):
            for piece in split_sentences(line):
                words = words_for(open_model(model_for(piece), Parser), piece)
                _check_length(words, source, number)
                sentences.append(Sentence.from_words(words, piece, len(sentences) + 1))
    return sentences


def _parse(sentences: list[Sentence], model_for: Callable[[str], Model]) -> Parsed:
    groups: dict[Model, list[int]] = {}
    for index, sentence in enumerate(sentences):
        groups.setdefault(model_for("".join(sentence.tree.words)), []).append(index)
    trees: dict[int, Tree] = {}
    warnings = []
    for chosen, members in groups.items():
        parser = open_model(chosen, Parser)
        batch = [sentences[index].tree.words for index in members]
        trees.update(zip(members, parser.parse(batch), strict=True))
        warnings.append(script_warning(parser, chosen, batch))
    ordered = [trees[index] for index in range(len(sentences))]
    return Parsed(sentences, ordered, [warning for warning in warnings if warning])


def _check_length(words: Sequence[str], source: object, line: int) -> None:
    if len(words) > MAX_WORDS:
        message = _("a sentence has {count:,} words; the limit is {limit:,}.")
        cause = message.format(count=len(words), limit=MAX_WORDS)
        raise InputError.at(source, line, cause)
