"""What each shortcut gains over the plain way or the library's own, in CPU time on one thread.

python bench/shortcuts.py [start_up] [row_adagrad] [plain] [bert_loss] [parser_moves]
[translator]. Needs NLPLAB_DATA.
"""

import resource
import time
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial

from harness import main, python

# isort: split
import torch

from nlplab.engine.data import bpe
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.data.subwords import Subwords
from nlplab.engine.decoding.beam import beam_search
from nlplab.engine.labs.bert.lab import BertSettings
from nlplab.engine.labs.bert.masking import masked_loss
from nlplab.engine.labs.bert.trainer import BertTrainer
from nlplab.engine.labs.parser.arc_standard import transition
from nlplab.engine.labs.parser.counting_oracle import gold_choices
from nlplab.engine.labs.parser.crossing import projectivise
from nlplab.engine.labs.parser.data import TreeReader
from nlplab.engine.labs.parser.examples import played_choices
from nlplab.engine.labs.parser.parser import Parser
from nlplab.engine.labs.parser.transitions import STANDARD
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.trainer import TranslatorTrainer
from nlplab.engine.labs.translator.translator import load_translator
from nlplab.engine.models import find_model, open_model
from nlplab.engine.nn.attention import attention
from nlplab.engine.nn.chosen_states import pick
from nlplab.engine.nn.encoder import Batch, Bert, Shape, set_dropout
from nlplab.engine.nn.layer_norm import layer_norm
from nlplab.engine.nn.lstm import lstm_cell
from nlplab.engine.nn.optimiser import Optimiser, Recipe
from nlplab.engine.settings import build
from nlplab.engine.training.trainer import Job
from nlplab.engine.versions import replacing


def spent(work, within=nullcontext) -> float:
    with within():
        started = time.process_time()
        work()
        return time.process_time() - started


def compare(what, ours, theirs=None, within=nullcontext, tries=5) -> None:
    """The two take turns, and each gets its best try. `theirs` runs `within` a context."""
    times = [(spent(ours), spent(theirs or ours, within)) for _ in range(tries)]
    report(what, *map(min, zip(*times, strict=True)))


def report(what, ours, theirs) -> None:
    print(f"{what:58}{ours * 1e3:8.1f} ms, against {theirs * 1e3:8.1f}: {theirs / ours:.2f} x")


@cache
def trainer(arch="transformer"):
    settings = build(TranslatorSettings, {"arch": arch, "precision": "float32"})
    return TranslatorTrainer(Job(settings, Source("tatoeba-cmn-eng")))


def translator_steps(arch="transformer"):
    learner = trainer(arch)
    return lambda: [learner.step(step, 0.1) for step in (1, 2, 3)]  # step 0 tidies the heap


@cache
def sentences(count):
    return [pair.source for pair in trainer().dev[:count]]


def translating(count):
    return partial(load_translator(find_model(None, "translator")).translate, sentences(count))


def tiny_bert():
    """The shape of google/bert_uncased_L-2_H-128_A-2, and a batch of random tokens."""
    bert = Bert(Shape(30522, width=128, heads=2, layers=2, feed_forward=512, max_tokens=512))
    bert.randomise()
    ids = torch.randint(30522, (32, 13))  # as long as SST-2's phrases
    return bert, Batch(ids, torch.zeros_like(ids))


def bert_step(by_rows=True):
    bert, batch = tiny_bert()
    set_dropout(bert, 0.1)
    optimiser = Optimiser(bert, Recipe(1e-4, by_rows=bert.words if by_rows else None))

    def step():
        bert.summarise(batch).sum().backward()
        optimiser.step(1e-4)
        optimiser.zero_grad()

    return step


def start_up() -> None:
    def child(code):
        def used():
            return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

        before = used()
        python("-c", code)
        return used() - before

    line = "import torch; line = torch.nn.Linear(1, 1); "
    ours = "from nlplab.engine.nn.optimiser import *; Optimiser(line, Recipe(1)).step(1)"
    theirs = "torch.optim.AdamW(line.parameters()).step()"
    solver = "import nlplab.console.solving, nlplab.engine.contest.problems.tractor"
    for what, codes, tries in (
        ("AdamW: from launch to the first update", (line + ours, line + theirs), 2),
        ("TYPE_CHECKING = False: starting `solve`", (solver, solver + ", typing"), 20),
    ):
        report(what, *(min(child(code) for _ in range(tries)) for code in codes))


def row_adagrad() -> None:
    compare("RowAdagrad: a fine-tuning step", bert_step(), bert_step(by_rows=False), tries=20)


def plain() -> None:
    def plainly(function):
        return partial(replacing, {function: function.plain})

    def with_gradients(function, *shapes, last):
        tensors = [torch.randn(shape, requires_grad=True) for shape in shapes]
        return lambda: function(*tensors, last).sum().backward()

    for length in (16, 256):
        work = with_gradients(attention, *[(2048 // length, 4, length, 32)] * 3, last=None)
        compare(f"Fused attention, {length} tokens", work, within=plainly(attention))
    work = with_gradients(layer_norm, (1200, 128), (128,), (128,), last=1e-5)
    compare("Fused layer norm", work, within=plainly(layer_norm))
    compare("Fused LSTM: three steps", translator_steps("lstm"), within=plainly(lstm_cell))
    compare("Batched beam search: 10 lines", translating(10), within=plainly(beam_search), tries=1)

    texts = [pair.target for pair in trainer().dev]
    learn = partial(Subwords.learn, texts, 500, [])
    compare("Learning 500 subwords", learn, within=plainly(bpe.learn_merges), tries=1)
    encode = partial(learn().encode, " ".join(texts))
    compare("Encoding with them", encode, within=plainly(bpe.encode), tries=1)

    bert, batch = tiny_bert()
    bert.words.requires_grad_(False)
    first = torch.zeros_like(batch.ids[:, :1])
    compare(
        "Chosen states: [CLS] of two layers, with gradients",
        lambda: bert.states_at(batch, first).sum().backward(),
        lambda: pick(bert(batch), first).sum().backward(),
    )


def bert_loss() -> None:
    learner = BertTrainer(Job(BertSettings(ease_in=0), Source("wikitext-2")))
    compare(
        "Sampled loss: three pre-training steps",
        lambda: [learner.step(step, 0.1) for step in range(1, 4)],
        within=partial(replacing, {masked_loss: masked_loss.plain}),
    )


def parser_moves() -> None:
    trees = Intake(Source("ud-english-ewt"), TreeReader()).read("dev")[:200]
    work = partial(open_model("parser-en", Parser).parse, [tree.words for tree in trees])
    plainly = partial(replacing, {transition: transition.plain})
    compare("Batched moves: 200 sentences", work, within=plainly, tries=2)
    heads = [projectivise(tree.heads) for tree in trees]
    compare(
        "The counting oracle: 200 sentences",
        lambda: [gold_choices(each, STANDARD) for each in heads],
        lambda: [played_choices(each, STANDARD) for each in heads],
    )


def translator() -> None:
    quick = load_translator(find_model(None, "translator"))
    both = quick, replace(quick, weights={})  # without those, it uses torch
    for count in (1, 200):
        works = (partial(each.translate, sentences(count)) for each in both)
        compare(f"The Transformer in NumPy: {count} line(s)", *works, tries=3)


if __name__ == "__main__":
    main(start_up, row_adagrad, plain, bert_loss, parser_moves, translator)
