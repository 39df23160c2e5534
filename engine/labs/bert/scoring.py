"""`eval` for this lab: masked words, or attention heads against a treebank."""

from nlplab.engine.data.corpus import read_corpus, split_corpus
from nlplab.engine.data.sources import Source
from nlplab.engine.encoders import syntax
from nlplab.engine.encoders.opening import open_fresh
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.protocols import FillsMasks
from nlplab.engine.labs.bert.lab import BertSettings
from nlplab.engine.labs.bert.masking import Stream
from nlplab.engine.labs.bert.trainer import SCORED_TOKENS, Pretraining, masked_scores
from nlplab.engine.nn.losses import log_frequencies
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Report


def score(model: Model, source: Source | None) -> Report:
    data = source or model.run.config().source
    trained_on = model.folder is not None and data.spec == model.run.config().data
    if len(data.parts()) == 1 and _is_treebank(data):
        scores, found = syntax.held_out_scores(open_fresh(model), syntax.gold_trees(data))
        counts = {"sentences": found.sentences, "arcs": found.arcs}
        about = f"{data.label}, attention heads against gold arcs"
        return Report(scores, about, False, counts, found.notes)
    return _score_masks(model, data, trained_on)


def _is_treebank(data: Source) -> bool:
    path = data.path()
    names = [] if path is None else path.iterdir() if path.is_dir() else [path]
    return any(".conll" in each.name.lower() for each in names)


def _score_masks(model: Model, data: Source, trained_on: bool) -> Report:
    opened = open_fresh(model)
    if not opened.fills_masks:
        raise InputError(f"{model.name} {FillsMasks.lacking}.")
    notes: list[str] = []
    corpus = read_corpus(data)
    documents, split = (corpus.test, "test split") if corpus.test else (corpus.dev, "dev split")
    if not documents and trained_on:
        train, documents, _ = split_corpus(data, lambda _: None)
        split = "the training text" if documents is train else "held-out text"
    elif not documents:
        documents, split = corpus.train, "all the text"
    stream = Stream(documents, opened.pieces)
    notes += opened.pieces.misfit([text for each in documents[:50] for text in each.paragraphs])
    network, window = Pretraining(opened.encoder, next_sentence=False), 128
    if model.folder:
        settings = model.settings(BertSettings)
        network, window = Pretraining(opened.encoder, settings.next_sentence), settings.window
        network.load_head(opened.heads)
        counts = opened.meta["counts"]
    else:
        counts = Stream(corpus.train, opened.pieces).counts
    shape = opened.encoder.shape
    tokens = min(SCORED_TOKENS, int(syntax.OPERATIONS / shape.token_cost))
    window = min(window, shape.max_tokens)
    scores, masked = masked_scores(network, stream, log_frequencies(counts), window, tokens)
    return Report(scores, f"{data.label}, {split}", data.synthetic, {"masked": masked}, notes)
