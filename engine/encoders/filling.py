"""Filling in masks: the user's own, or words that we hide in held-out sentences."""

import zlib
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from nlplab.engine.data.batching import by_length, spread
from nlplab.engine.data.corpus import UNKNOWN
from nlplab.engine.data.language import split_sentences
from nlplab.engine.data.texts import TextReader
from nlplab.engine.encoders.opening import Opened
from nlplab.engine.encoders.samples import samples
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.reading import TYPED_MASK, Masked
from nlplab.engine.inspect.results import Blank, Filled, Suggestion
from nlplab.engine.messages import N_, _
from nlplab.engine.nn.encoder import Batch
from nlplab.engine.nn.losses import log_frequencies
from nlplab.engine.nn.onednn_products import faster_products
from nlplab.engine.runs.data import scored_examples
from nlplab.engine.runs.models import Model, once_per_run

SHOWN = 12  # held-out sentences
BATCH_TOKENS = 512  # each may get a score for every word


def read_masked(opened: Opened, text: str, hide: int | None) -> Masked:
    given = opened.read(text)
    positions = [at for at, index in enumerate(given.row.ids) if index == opened.pieces.mask]
    if not positions and hide is not None:
        words = [at for at, span in enumerate(given.spans) if span]
        positions = [words[hide % len(words)]]
    if not positions:
        lost = TYPED_MASK.search(text)
        advice = (
            _("No [MASK] is in the part read.") if lost else _("Put [MASK] where a word should go.")
        )
        raise InputError(" ".join([*given.notes, advice]))
    return Masked(given, positions)


@torch.no_grad()
def fill_masks(opened: Opened, texts: Sequence[Masked], top: int) -> list[Filled]:
    usual = log_frequencies(opened.meta["counts"]).exp() if "counts" in opened.meta else None
    filled: dict[int, Filled] = {}
    for members in by_length([len(each.given.row.ids) for each in texts], BATCH_TOKENS):
        batch = [texts[member] for member in members]
        for member, text, shares in zip(members, batch, _probabilities(opened, batch), strict=True):
            filled[member] = _filled(opened, text, shares[: len(text.positions)], usual, top)
    return [filled[number] for number in range(len(texts))]


def _probabilities(opened: Opened, texts: Sequence[Masked]) -> Tensor:
    """(texts, masks, vocabulary). A text with fewer masks than the most is padded with [CLS]."""
    assert opened.pieces.mask is not None
    batch = Batch.of([each.given.row for each in texts])
    for ids, text in zip(batch.ids, texts, strict=True):
        ids[text.positions] = opened.pieces.mask
    positions = pad_sequence([torch.tensor(each.positions) for each in texts], batch_first=True)
    with faster_products(opened.encoder, batch.ids.numel()):
        scores = opened.encoder.guess(batch, positions)
    if "counts" in opened.meta:  # our training samples its negatives, and never meets [CLS] as one
        scores[..., sorted(opened.pieces.specials)] = -torch.inf
    return scores.softmax(-1)


def _filled(opened: Opened, text: Masked, shares: Tensor, usual: Tensor | None, top: int) -> Filled:
    given, positions = text
    pieces, ids = opened.pieces, given.row.ids

    def best(row: Tensor) -> list[Suggestion]:
        values, indices = (each.tolist() for each in row.topk(min(top, len(row))))
        return list(map(Suggestion, map(pieces.word, indices), values))

    def blank(row: Tensor, true: int) -> Blank:
        if true == pieces.mask:
            return Blank(best(row))
        rank, baseline = int((row > row[true]).sum()) + 1, usual is not None and usual[true].item()
        return Blank(
            best(row), Suggestion(pieces.word(true), row[true].item()), rank, baseline or None
        )

    edges = [0, *(edge for at in positions for edge in given.spans[at] or ()), len(given.text)]
    notes = list(given.notes)
    if "task" in opened.meta:
        notes.append(_("Fine-tuning has moved the encoder away from the head that fills in masks."))
    return Filled(
        [given.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)],
        [blank(row, ids[at]) for row, at in zip(shares, positions, strict=True)],
        [] if usual is None else best(usual),
        notes,
    )


def fill_held_out(opened: Opened, model: Model) -> tuple[list[Filled], str]:
    own = model.folder and not model.is_starter and "task" not in opened.meta
    sentences, origin = _held_out(model) if own else ([], "")
    if not sentences:
        language = "zh" if opened.pieces.is_chinese else "en"
        sentences, origin = samples()["masks"][language], N_("example sentences")
    texts = []
    for sentence in sentences:
        given = opened.read(sentence)
        words = [*map(opened.pieces.word, given.row.ids), ""]
        whole = [
            at
            for at, span in enumerate(given.spans)
            if span and words[at].isalpha() and not words[at + 1].startswith("##")
        ]
        if whole:
            at = whole[zlib.crc32(sentence.encode()) % len(whole)]
            texts.append(Masked(given, [at]))
    return fill_masks(opened, texts, top=3), origin


@once_per_run(kept=4)
def _held_out(model: Model) -> tuple[list[str], str]:
    try:
        dev = scored_examples(model, None, TextReader, test=False)
    except InputError:  # the data need not be on this machine any more
        return [], ""
    sentences = [each for text, _ in spread(dev.examples, 400) for each in split_sentences(text)]
    fitting = [
        each
        for each in sentences
        if 28 <= len(each.encode()) <= 75 and UNKNOWN not in each and not each[-1].isalnum()
    ]
    return spread(fitting or [each[:75] for each in sentences], SHOWN), dev.about
