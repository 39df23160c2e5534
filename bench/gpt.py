"""The GPT lab: python bench/gpt.py [race|loss=SECONDS|float32|generating|agreement|precision]...

Needs the data set tinyshakespeare and the extra `hf`. Everything runs on one thread.
"""

import math
import time

from harness import gain, main, nlplab, python, scratch, timed

# isort: split
import torch
import transformers

from nlplab.engine.data.sources import Source
from nlplab.engine.decoding.sampling import Sampling
from nlplab.engine.labs.gpt.answers import OpenGpt
from nlplab.engine.labs.gpt.lab import GptSettings
from nlplab.engine.labs.gpt.trainer import GptTrainer
from nlplab.engine.models import open_model
from nlplab.engine.nn.rotary import rotate
from nlplab.engine.training.trainer import Job

DATA, TARGET = "tinyshakespeare", 1.88
PUBLISHED = (
    "distilbert/distilgpt2",
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
)
PROMPT = "Once upon a time, there was a"


def dev_loss(seconds: float, *options: object) -> float:
    """Of the real command with default settings, on all of the last tenth."""
    name = f"run-{time.time_ns()}"
    common = ("--data", DATA, "--threads", 1, "--device", "cpu", "--name", name)
    run = nlplab("train", "gpt", "--seconds", seconds, *common, *options)
    found = run["scores"]["loss"]
    print(f"nlplab, {seconds:g} s: loss {found:.3f} after {run['step']:,} steps", flush=True)
    return found


def loss(seconds: str = "60", precision: str = "auto") -> None:
    dev_loss(float(seconds), "--precision", precision)


def float32() -> None:
    """As a processor without bfloat16 trains."""
    for seconds in ("7", "60"):
        loss(seconds, "float32")


def recipe(steps: int) -> tuple[float, float]:
    """nanoGPT's published settings for a CPU, on transformers' GPT-2: (seconds, dev loss)."""
    text = (Source(DATA).path() / "input.txt").read_text("utf-8")
    number = {letter: n for n, letter in enumerate(sorted(set(text)))}
    ids = torch.tensor([number[letter] for letter in text])
    train, dev = ids[: len(ids) * 9 // 10], ids[len(ids) * 9 // 10 :]
    torch.manual_seed(0)
    sizes = {"vocab_size": len(number), "n_positions": 64, "n_embd": 128, "n_layer": 4, "n_head": 4}
    plain = {"resid_pdrop": 0.0, "embd_pdrop": 0.0, "attn_pdrop": 0.0, "use_cache": False}
    config = transformers.GPT2Config(**sizes, **plain, activation_function="gelu")
    model = transformers.GPT2LMHeadModel(config)
    groups = [
        {"params": [p for p in model.parameters() if p.ndim == axes], "weight_decay": decay}
        for axes, decay in ((2, 0.1), (1, 0.0))
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99))

    def loss_on(windows):
        logits = model(windows[:, :-1]).logits
        return torch.nn.functional.cross_entropy(logits.flatten(0, 1), windows[:, 1:].flatten())

    started = time.perf_counter()
    for step in range(steps):
        cosine = (1 + math.cos(math.pi * (step - 100) / max(1, steps - 100))) / 2
        for group in optimiser.param_groups:
            group["lr"] = 1e-3 * (step + 1) / 101 if step < 100 else 1e-4 + 9e-4 * cosine
        loss_on(train[torch.randint(len(train) - 64, (12, 1)) + torch.arange(65)]).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    seconds, windows = time.perf_counter() - started, dev.unfold(0, 65, 64)
    with torch.no_grad():
        total = sum(loss_on(part).item() * len(part) for part in windows.split(64))
    return seconds, total / len(windows)


def race(steps: str = "2000", precision: str = "auto") -> None:
    """The least budget in which each of three seeds ends at the target or below it."""
    budgets = (2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 10, 14)
    options = [("--seed", seed, "--precision", precision) for seed in range(3)]
    ours = next(s for s in budgets if all(dev_loss(s, *each) <= TARGET for each in options))
    theirs, their_loss = recipe(int(steps))
    print(f"the recipe: loss {their_loss:.3f} in {theirs:.0f} s")
    print(f"nlplab: {TARGET} in {ours:g} s, {theirs / ours:.1f} times as fast")


def both(name: str):
    """(ours, transformers' model, its prompt). A starter is exported for transformers first."""
    theirs = name
    if "/" not in name:
        theirs = scratch() / name
        python("-m", "nlplab", "runs", "export", name, theirs, "--format", "hf", "--force")
    return (
        open_model(f"hf:{name}" if "/" in name else name, OpenGpt),
        transformers.AutoModelForCausalLM.from_pretrained(theirs, dtype=torch.float32),
        transformers.AutoTokenizer.from_pretrained(theirs)(PROMPT, return_tensors="pt"),
    )


def generating(*names: str) -> None:
    """Tokens a second, greedy and sampled from every token: the best of three turns each."""
    for name in names or ("gpt-stories", PUBLISHED[0]):
        ours, theirs, prompt = both(name)
        length = 40 if "/" in name else 100
        for temperature in (0, 0.8):
            how = {"do_sample": True, "temperature": temperature, "top_k": 0} if temperature else {}
            speeds = [], []
            for _ in range(3):
                seconds, sampled = timed(ours.sample, PROMPT, Sampling(temperature), length)
                speeds[0].append(len(sampled.tokens) / seconds)
                started = time.perf_counter()
                written = theirs.generate(**prompt, **how, max_new_tokens=length)
                count = written.size(1) - prompt.input_ids.size(1)
                speeds[1].append(count / (time.perf_counter() - started))
            fast, usual = map(max, speeds)
            print(
                f"{name}, temperature {temperature}: {fast:,.1f} tokens/s against transformers' "
                f"{usual:,.1f}, {fast / usual:.2f} times"
            )


@torch.no_grad()
def agreement(*names: str) -> None:
    for name in names or ("gpt-stories", *PUBLISHED):
        ours, theirs, prompt = both(name)
        written = theirs.generate(**prompt, max_new_tokens=20, do_sample=False)
        wanted = written[0, prompt.input_ids.size(1) :].tolist()
        same = ours.sample(PROMPT, Sampling(0), 20).tokens == wanted
        gap = (ours.network(written) - theirs(written).logits).abs().max()
        print(f"{name}: same greedy output: {same}; logits differ by at most {gap:.1e}")


def precision() -> None:
    """What bfloat16 and the rotation by complex numbers gain, in CPU time."""

    def step_time(trainer: GptTrainer) -> float:
        started = time.process_time()
        trainer.step(1, 0.5)
        return time.process_time() - started

    for layers, width, context in ((2, 64, 64), (3, 96, 64), (4, 128, 128)):
        sizes = {"layers": layers, "width": width, "context": context}
        settings = [GptSettings(**sizes, precision=each) for each in ("float32", "bfloat16")]
        trainers = [GptTrainer(Job(each, Source(DATA))) for each in settings]
        usual, fast = (min(step_time(trainer) for _ in range(10)) for trainer in trainers)
        print(f"bfloat16, {layers} layers of width {width}: {usual / fast:.1f} times as fast")
    x = torch.randn(16, 64, 4, 24, requires_grad=True)
    print(f"complex rotation: {gain(rotate, lambda: rotate(x, 0, 1e4).sum().backward()):.1f} times")


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    main(race, generating, precision, scores=(loss, float32, agreement))
