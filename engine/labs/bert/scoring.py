"""`eval` for this lab: masked words, or attention heads against a treebank."""

from nlplab.engine.data.batching import spread
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.data.texts import TextReader, documents
from nlplab.engine.encoders import syntax
from nlplab.engine.encoders.opening import open_fresh
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.protocols import FillsMasks
from nlplab.engine.labs.bert.lab import BertSettings
from nlplab.engine.labs.bert.masking import Stream
from nlplab.engine.labs.bert.trainer import SCORED_TOKENS, Pretraining, masked_scores
from nlplab.engine.nn.losses import log_frequencies
from nlplab.engine.runs.data import scored_examples
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Report


def score(model: Model, source: Source | None) -> Report:
    if source and len(source.parts()) == 1 and _is_treebank(source):
        scores, found = syntax.held_out_scores(open_fresh(model), syntax.gold_trees(source))
        counts = {"sentences": found.sentences, "arcs": found.arcs}
        about = f"{source.label}, attention heads against gold arcs"
        return Report(scores, about, False, counts, found.notes)
    return _score_masks(model, source)


def _is_treebank(data: Source) -> bool:
    path = data.path()
    names = [] if path is None else path.iterdir() if path.is_dir() else [path]
    return any(".conll" in each.name.lower() for each in names)


def _score_masks(model: Model, source: Source | None) -> Report:
    opened = open_fresh(model)
    if not opened.fills_masks:
        raise InputError(f"{model.name} {FillsMasks.lacking}.")
    scored = scored_examples(model, source, TextReader)
    stream = Stream(documents(scored.examples), opened.pieces)
    notes = opened.pieces.misfit([paragraph.text for paragraph in spread(scored.examples, 500)])
    network, window = Pretraining(opened.encoder, next_sentence=False), 128
    if model.folder:
        settings = model.settings(BertSettings)
        network, window = Pretraining(opened.encoder, settings.next_sentence), settings.window
        network.load_head(opened.heads)
        counts = opened.meta["counts"]
    else:
        text = Intake(scored.source, TextReader()).read("train") or scored.examples
        counts = Stream(documents(text), opened.pieces).counts
    shape = opened.encoder.shape
    tokens = min(SCORED_TOKENS, int(syntax.OPERATIONS / shape.token_cost))
    window = min(window, shape.max_tokens)
    scores, masked = masked_scores(network, stream, log_frequencies(counts), window, tokens)
    return Report.of(scored, scores, {"masked": masked}, notes)
