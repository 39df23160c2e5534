"""The logit lens (nostalgebraist 2020): what would the model predict if it stopped at a layer?

Every block only adds to the same vector, so the output layer can read that vector anywhere.
"""

from collections.abc import Callable, Sequence

from torch import Tensor

from nlplab.engine.data.spelling import Spelling
from nlplab.engine.inspect.next_token import Prediction


def logit_lens(
    states: Sequence[Tensor],  # (length, width): the embeddings, then each block's output
    read_out: Callable[[Tensor], Tensor],  # the last norm and the output layer
    ids: Sequence[int],
    spelling: Spelling,
) -> list[list[Prediction]]:
    final = read_out(states[-1]).argmax(-1, keepdim=True)  # (length, 1)
    layers = []
    for state in states:
        logits = read_out(state)  # (length, vocabulary)
        probabilities = logits.softmax(-1)
        best = logits.argmax(-1).tolist()
        of_final = probabilities.gather(1, final)
        ranks = (logits > logits.gather(1, final)).sum(-1) + 1
        layers.append(
            [
                Prediction(
                    spelling.candidate(token, after=ids[: at + 1]),
                    token,
                    probability=probabilities[at, token].item(),
                    final_probability=of_final[at].item(),
                    final_rank=int(ranks[at]),
                )
                for at, token in enumerate(best)
            ]
        )
    return layers
