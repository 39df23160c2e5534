"""Word vectors on WikiText-2, beside gensim: python bench/vectors.py [skipgram|svd|files]...

Needs gensim, and the data sets wikitext-2 and word-eval.
Both sides get one thread and the same words, and gensim scores both.
"""

import time

from harness import main, nlplab, python, scratch, timed

# isort: split
from gensim.models import KeyedVectors, Word2Vec

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.data.texts import TextReader
from nlplab.engine.labs.vectors.data import words_of
from nlplab.engine.runs.run import find_run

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
    import numpy as np

    from nlplab.engine.labs.vectors.formats import word2vec_text

    numbers = np.random.default_rng(0).standard_normal((100_000, 100), np.float32).round(5)
    path = scratch() / "large.txt"
    path.write_bytes(word2vec_text([f"w{n}" for n in range(len(numbers))], numbers))
    first, again = (timed(nlplab, "neighbours", "w1", "--model", path)[0] for _ in range(2))
    code = f"import gensim; gensim.models.KeyedVectors.load_word2vec_format({str(path)!r})"
    peer = timed(python, "-c", code + ".most_similar('w1')")[0]
    print(f"a large file: nlplab {first:.1f} s, then {again:.1f} s; gensim {peer:.1f} s")


if __name__ == "__main__":
    main(skipgram, svd, files)
