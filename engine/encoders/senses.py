"""A word's vector depends on its sentence. How alike are its vectors in several, layer by layer?"""

import numpy as np
import torch

from nlplab.engine.data.labels import label_key
from nlplab.engine.encoders.opening import Opened
from nlplab.engine.encoders.samples import Uses
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.inspect.reading import fold
from nlplab.engine.inspect.results import Senses
from nlplab.engine.messages import _
from nlplab.engine.nn.encoder import Batch
from nlplab.engine.nn.onednn_products import faster_products

AT_ONCE = 10  # sentences


@torch.no_grad()
def compare_senses(opened: Opened, uses: Uses) -> Senses:
    """A word of several pieces gets the mean of their vectors."""
    layout, limit = opened.pieces.layout, opened.encoder.shape.max_tokens
    sentences = [fold(opened.pieces, each) for each in uses.sentences]
    rows, places = [], []
    for number, split in enumerate(opened.pieces.split(sentences)):
        start, end = uses.spans[number]
        rows.append(layout.row(split.ids))
        numbered = enumerate(split.spans, len(layout.before))
        places.append([at for at, (first, last) in numbered if first < end and start < last])
        if len(rows[-1].ids) > limit:
            message = _("Sentence {number} is over the limit of {limit:,} tokens.")
            raise InputError(message.format(number=number + 1, limit=limit))
        if not places[-1]:
            raise InputError(_("The model's tokenizer drops {word}.", word=quoted(uses.word)))
    vectors = []
    for start in range(0, len(rows), AT_ONCE):
        batch = Batch.of(rows[start : start + AT_ONCE])
        with faster_products(opened.encoder, batch.ids.numel()):
            states = opened.encoder.inspect(batch)[0]
        vectors += [states[:, i, at].mean(1) for i, at in enumerate(places[start:][:AT_ONCE])]
    unit = torch.nn.functional.normalize(torch.stack(vectors, 1), dim=-1)
    similarity = (unit @ unit.mT).numpy()  # (layers + 1, sentences, sentences)

    senses = np.array([label_key(sense) for sense in uses.senses])
    named = np.outer(senses != "", senses != "") & ~np.eye(len(senses), dtype=bool)
    same = senses[:, None] == senses
    within, across = named & same, named & ~same
    both = within.any() and across.any()
    return Senses(
        *(uses.word, list(uses.sentences), list(uses.spans), list(uses.senses), similarity),
        within=similarity[:, within].mean(1).tolist() if both else [],
        across=similarity[:, across].mean(1).tolist() if both else [],
        notes=opened.pieces.misfit(sentences),
    )
