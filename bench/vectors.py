"""Word vectors on WikiText-2, beside gensim: python bench/vectors.py [PART]...

Needs gensim, and the data sets wikitext-2 and word-eval.
Both sides get one thread and the same words, and gensim scores both.
"""

import time

from harness import gain, main, nlplab, python, scratch, timed

# isort: split
import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.data.texts import TextReader
from nlplab.engine.labs.vectors.analogies import analogy_scores
from nlplab.engine.labs.vectors.batched_analogies import best_answers
from nlplab.engine.labs.vectors.counting import cooccurrence, cooccurrence_counts
from nlplab.engine.labs.vectors.data import words_of
from nlplab.engine.labs.vectors.formats import word2vec_text
from nlplab.engine.labs.vectors.lab import VectorSettings
from nlplab.engine.labs.vectors.model import WordVectors
from nlplab.engine.labs.vectors.skipgram import skipgram_gradients
from nlplab.engine.labs.vectors.trainer import SkipGramTrainer
from nlplab.engine.models import open_model
from nlplab.engine.runs.run import find_run
from nlplab.engine.training.trainer import Job

DATA = "wikitext-2"


def report(name: str, steps: float, whole: float, vectors: KeyedVectors) -> None:
    tests = Source("word-eval").path()
    assert tests
    line = f"{name:18} training {steps:5.1f} s, in all {whole:5.1f} s"
    for file in ("wordsim353.tsv", "simlex999.txt"):
        _, rank, unknown = vectors.evaluate_word_pairs(tests / file)
        line += f"  {file[:-4]} {rank.statistic:.3f} ({100 - unknown:.0f}% of pairs)"
    print(line, flush=True)


def ours(name: str, *settings: object) -> float:
    train = "train", "vectors", "--data", DATA, "--threads", 1, "--name", name
    whole, file = timed(nlplab, *train, *settings)[0], scratch() / name
    python("-m", "nlplab", "runs", "export", name, file, "--format", "word2vec")
    seconds = find_run(name).status().seconds
    report(f"nlplab {name}", seconds, whole, KeyedVectors.load_word2vec_format(file))
    return seconds


def skipgram() -> None:
    seconds = ours("skipgram", "--epochs", 5)
    lines = [
        words_of(paragraph) for paragraph, _ in Intake(Source(DATA), TextReader()).read("train")
    ]
    started = time.perf_counter()
    model = Word2Vec(sg=1, vector_size=100, window=5, negative=5, sample=1e-3, workers=1)
    model.build_vocab(lines)
    built = time.perf_counter()
    model.train(lines, total_examples=len(lines), epochs=5)
    done = time.perf_counter()
    report("gensim skipgram", done - built, done - started, model.wv)
    print(f"training is {(done - built) / seconds:.1f} times as fast as gensim's")


def svd() -> None:
    ours("svd", "--method", "svd")


def files() -> None:
    """From launch to a word's neighbours, in a synthetic file of 100,000 words by 100."""
    numbers = np.random.default_rng(0).standard_normal((100_000, 100), np.float32).round(5)
    path = scratch() / "large.txt"
    path.write_bytes(word2vec_text([f"w{n}" for n in range(len(numbers))], numbers))
    first, again = (timed(nlplab, "neighbours", "w1", "--model", path)[0] for _ in range(2))
    code = f"import gensim; gensim.models.KeyedVectors.load_word2vec_format({str(path)!r})"
    peer = timed(python, "-c", code + ".most_similar('w1')")[0]
    print(f"a large file: nlplab {first:.1f} s, then {again:.1f} s; gensim {peer:.1f} s")


def cased() -> None:
    """Both scorers on one synthetic file: the starter's words in three spellings, with noise."""
    starter, random = open_model("vectors-en", WordVectors), np.random.default_rng(0)
    spelt = {
        spell(word): unit + random.normal(0, 0.04, unit.shape)
        for word, unit in zip(starter.words[:6000], starter.units, strict=False)
        for spell in random.permutation([str.lower, str.title, str.upper])[:2]
    }
    path, tests = scratch() / "cased.txt", Source("word-eval").path()
    path.write_bytes(word2vec_text(list(spelt), np.array(list(spelt.values()))))
    scores, peer = nlplab("eval", path), KeyedVectors.load_word2vec_format(path)
    theirs = peer.evaluate_word_analogies(tests / "questions-words.txt")[0]
    print(f"analogies: nlplab {scores['questions_words_accuracy']:.2f}, gensim {100 * theirs:.2f}")
    theirs = peer.evaluate_word_pairs(tests / "wordsim353.tsv")[1].statistic
    print(f"WordSim-353: nlplab {scores['wordsim353_spearman']:.2f}, gensim {100 * theirs:.2f}")


def plain() -> None:
    """What each fast version gains over the plain one, on WikiText-2's dev file."""
    job = Job(VectorSettings(), Source(str(Source(DATA).path() / "valid.txt")))
    trainer = SkipGramTrainer(job)
    print(f"a skip-gram step: {gain(skipgram_gradients, trainer.step, 1, 0.5):.0f}x")
    print(f"counting: {gain(cooccurrence_counts, cooccurrence, trainer.text, 5):.0f}x")
    units = open_model("vectors-en", WordVectors).units
    asked = np.random.default_rng(0).integers(len(units), size=(500, 3))
    print(f"analogies: {gain(analogy_scores, lambda: list(best_answers(units, asked, {}))):.1f}x")


if __name__ == "__main__":
    main(skipgram, svd, files, plain, scores=[cased])
