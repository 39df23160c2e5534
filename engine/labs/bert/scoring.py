"""`eval` for this lab: masked words, or attention heads against a treebank."""

from collections import defaultdict

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from nlplab.engine.data.batching import spread
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.data.texts import TextReader, documents
from nlplab.engine.encoders import syntax
from nlplab.engine.encoders.opening import open_fresh
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.protocols import FillsMasks
from nlplab.engine.labs.bert.data import MaskedText
from nlplab.engine.labs.bert.lab import BertSettings
from nlplab.engine.labs.bert.model import Pretraining
from nlplab.engine.messages import N_, Phrase, _
from nlplab.engine.nn.encoder import Bert
from nlplab.engine.nn.losses import IGNORED, log_frequencies
from nlplab.engine.runs.data import scored_examples
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Report, beside

SCORED_SHARE = 0.15  # of the tokens are chosen, as in the paper
SCORED_TOKENS = 200_000  # at the end of a run and in `eval`


@torch.no_grad()
def masked_scores(
    network: Pretraining, text: MaskedText, baseline: Tensor, window: int, pairs: bool, tokens: int
) -> tuple[dict[str, float], int]:
    """Scores over the whole vocabulary, on the same masks every time; and how many those were.

    `baseline` holds each word's log-probability by its frequency alone.
    """
    encoder, device = network.eval().encoder, network.next_sentence.weight.device
    random = np.random.default_rng(0)
    sums: dict[str, float] = defaultdict(float)
    tokens = max(1, min(tokens, max(4 * len(text.stream.ids), 2048)))
    rows, baseline = max(1, min(2048, tokens) // window), baseline.to(device)
    for _batch in range(-(-tokens // (rows * window))):
        batch = text.batch(random, rows, window, SCORED_SHARE, pairs, device)
        if batch.follows is not None and isinstance(encoder, Bert):
            states, pair_scores = network(batch)
            scores = encoder.word_scores(states)
            sums["pairs"] += rows
            sums["following"] += int(batch.follows.sum())
            sums["nsp_loss"] += cross_entropy(pair_scores, batch.follows, reduction="sum").item()
            sums["nsp_right"] += int((pair_scores.argmax(1) == batch.follows).sum())
        else:
            scores = encoder.guess(batch.inputs, batch.positions)
        real = batch.targets != IGNORED
        scores, targets = scores[real], batch.targets[real]
        sums["masked"] += len(targets)
        sums["loss"] += cross_entropy(scores, targets, reduction="sum").item()
        sums["right"] += int((scores.argmax(1) == targets).sum())
        sums["baseline_loss"] -= baseline[targets].sum().item()
        sums["baseline_right"] += int((baseline.argmax() == targets).sum())
    return _means(sums), int(sums["masked"])


def _means(sums: dict[str, float]) -> dict[str, float]:
    masked, pairs = max(1, sums["masked"]), sums["pairs"]
    found, usual = (
        {"loss": sums[f"{who}loss"] / masked, "accuracy": 100 * sums[f"{who}right"] / masked}
        for who in ("", "baseline_")
    )
    if not pairs:
        return beside(found, usual)
    found["nsp_accuracy"] = 100 * sums["nsp_right"] / pairs
    usual["nsp_accuracy"] = 100 * max(sums["following"], pairs - sums["following"]) / pairs
    return beside(found, usual) | {"nsp_loss": sums["nsp_loss"] / pairs}


def score(model: Model, source: Source | None) -> Report:
    if source and syntax.is_treebank(source):
        scores, found = syntax.held_out_scores(open_fresh(model), syntax.gold_trees(source))
        counts = {N_("sentences"): found.sentences, N_("arcs"): found.arcs}
        about = Phrase("{data}, attention heads against gold arcs", data=source.english_label)
        return Report(scores, about, False, counts, found.notes)
    return _score_masks(model, source)


def _score_masks(model: Model, source: Source | None) -> Report:
    opened = open_fresh(model)
    if not opened.fills_masks:
        raise InputError(_(FillsMasks.lacking, model=model.name))
    scored = scored_examples(model, source, TextReader)
    notes = opened.pieces.misfit([paragraph.text for paragraph in spread(scored.examples, 500)])
    network, pairs, window = Pretraining(opened.encoder), False, 128
    if model.folder:
        settings = model.settings(BertSettings)
        pairs, window = settings.next_sentence, settings.window
        network.load_head(opened.heads)
        counts = opened.meta["counts"]
    else:
        train = Intake(scored.source, TextReader()).read("train") or scored.examples
        counts = MaskedText(documents(train), opened.pieces).counts
    shape = opened.encoder.shape
    tokens = min(SCORED_TOKENS, int(syntax.OPERATIONS / shape.token_cost))
    window = min(window, shape.max_tokens)
    text = MaskedText(documents(scored.examples), opened.pieces)
    scores, masked = masked_scores(network, text, log_frequencies(counts), window, pairs, tokens)
    return Report.of(scored, scores, {N_("masked"): masked}, notes)
