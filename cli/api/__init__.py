"""The labs from Python, for notebooks and scripts. docs/python.md has an example.

`model` is what the commands call MODEL; without it, the starter for the text's script. Bad input
raises `InputError`, a failed run `RunError`, and what a command would say aside is a warning.
Each function loads its own lab, so that importing this module costs next to nothing.
"""

from nlplab.api.asking import (
    analogy,
    attend,
    decoder,
    fill_mask,
    generate,
    neighbours,
    parse,
    predict,
    solve,
    translate,
)
from nlplab.api.drawing import heatmap, show
from nlplab.api.runs import evaluate, track, train
from nlplab.engine.errors import InputError, RunError

__all__ = ["InputError", "RunError", "evaluate", "heatmap", "show", "track", "train"]
__all__ += ["analogy", "attend", "decoder", "fill_mask", "generate", "neighbours", "parse"]
__all__ += ["predict", "solve", "translate"]
