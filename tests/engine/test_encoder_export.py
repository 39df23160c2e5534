"""`runs export --format hf` of BERTs and fine-tuned models, against transformers itself."""

import random
from pathlib import Path

import pytest
import torch

from nlplab.engine import launch
from nlplab.engine.data.pieces import OwnPieces
from nlplab.engine.destination import Destination
from nlplab.engine.encoders.opening import open_fresh
from nlplab.engine.errors import InputError
from nlplab.engine.export import export_run
from nlplab.engine.hub.portable_tokenizer import portable
from nlplab.engine.inspect.protocols import FillsMasks
from nlplab.engine.labs.bert.model import Pretraining
from nlplab.engine.labs.finetune.answers import Predicts
from nlplab.engine.labs.finetune.predicting import predict_text
from nlplab.engine.labs.finetune.published import logits_of
from nlplab.engine.labs.gpt.vocabulary import END, learn_bpe
from nlplab.engine.models import find_model, open_model
from nlplab.engine.nn.encoder import Batch
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.models import Model

transformers = pytest.importorskip("transformers")

RELEASED = Path(__file__).parents[1] / "fixtures" / "release-0.1" / "runs"
AUTO = {"tag": "TokenClassification", "qa": "QuestionAnswering"}
TEXTS = [
    "The cat sat on the mat, didn't it?",
    "我爱 NLP，苹果很好吃。ＮＢＡ涨了３．５％！",
    "great！ ｆｕｌｌ－width（really），yes！",
    "  Ünïcode İ ΟΔΟΣ e\u0301 😀 龘𠀀 ▁ \t\n\x1c\u00a0\u200b 1234567890123 " + "a" * 60,
    "a[MASK]b <unk> [UNK] [unk] [mask] <UNK> [SEP]",
]


def exported(model, folder):
    export_run(model, Destination(folder), "hf")
    return folder, transformers.AutoTokenizer.from_pretrained(folder)


def loaded(folder, head):
    auto = getattr(transformers, f"AutoModelFor{head}")
    theirs, report = auto.from_pretrained(folder, output_loading_info=True)
    assert not report["missing_keys"] and not report["unexpected_keys"]
    return theirs


@pytest.fixture
def finetune(monkeypatch, in_process):
    def train(base, data="demo", **settings):
        settings |= {"base": str(base), "score_examples": 4, "batch": 4, "learning_rate": 0.01}
        config = launch.configure("finetune", settings, str(data), budget=Budget(steps=2))
        return Model.of(launch.start(config))

    monkeypatch.setattr(launch, "_spawn", in_process)
    return train


@torch.no_grad()
def assert_same_logits(model, folder, texts=TEXTS):
    folder, tokenizer = exported(model, folder)
    ours = open_model(model, Predicts).predictor
    task, (mean, deviation) = ours.task, ours.task.scale or (0, 1)
    theirs = loaded(folder, AUTO.get(task.kind, "SequenceClassification"))
    if task.kind != "qa":
        assert list(theirs.config.id2label.values()) == task.labels
    for text in texts:
        given = [text[:20], texts[1][:9]] if task.kind in ("pair", "qa") else [text]
        inputs = tokenizer(*given, return_tensors="pt", truncation=True)
        ids = ours.pieces.ids([task.spell(each) for each in given])
        row = ours.pieces.layout.row(
            ids[0][: ours.pieces.layout.room(task.max_tokens, False)], *ids[1:]
        )
        assert inputs.input_ids[0].tolist() == row.ids
        wanted = mean + deviation * ours.network.eval()(Batch.of([row]))
        assert torch.allclose(logits_of(theirs(**inputs)), wanted, atol=1e-4)
    assert tokenizer(texts[:2], padding=True, return_tensors="pt").attention_mask.min() == 0
    return find_model(str(folder))


@pytest.mark.parametrize("folds", [True, False])
def test_our_pieces_are_cut_the_same_by_the_library(folds):
    pieces = OwnPieces(OwnPieces.learn(TEXTS[:4] * 2, 150).subwords, folds)
    tokenizer, dice = portable(pieces), random.Random(0)
    atoms = [*"".join(TEXTS[:4]), "[CLS]", "<unk>", *"[］＿＇：／〇々\x85\u3000_¿À×'’"]
    texts = TEXTS + ["".join(dice.choices(atoms, k=12)) for _ in range(1500)]
    for text, ids in zip(texts, pieces.ids(texts), strict=True):
        assert tokenizer.encode(text, add_special_tokens=False).ids == ids, text
    [split] = pieces.split([TEXTS[0] + TEXTS[1]])
    assert tokenizer.encode(TEXTS[0] + TEXTS[1], add_special_tokens=False).offsets == split.spans


@pytest.mark.parametrize("spec", ["bert-en", RELEASED / "bert"])
@torch.no_grad()
def test_a_bert_fills_masks_and_tells_the_next_sentence_there_too(tmp_path, spec):
    model = find_model(str(spec))
    folder, tokenizer = exported(model, tmp_path / "out")
    theirs, opened = loaded(folder, "PreTraining"), open_fresh(model)
    ours = Pretraining(opened.encoder)
    ours.load_head(opened.heads)
    for text in TEXTS:
        given = text[:7], text[7:14]
        row = opened.pieces.layout.row(*opened.pieces.ids(given))
        output, states = (
            theirs(**tokenizer(*given, return_tensors="pt")),
            ours.encoder(Batch.of([row])),
        )
        assert torch.allclose(output.prediction_logits, ours.encoder.word_scores(states), atol=1e-3)
        follows = ours.next_sentence(ours.encoder.pool(states[:, 0]))[0, 1]
        assert output.seq_relationship_logits[0, 0] == pytest.approx(follows, abs=1e-4)
    assert (
        tokenizer(TEXTS[4]).input_ids == opened.pieces.layout.row(*opened.pieces.ids(TEXTS[4:])).ids
    )
    assert tokenizer.tokenize("<unk>") == ["[UNK]"]
    assert transformers.pipeline("fill-mask", str(folder))("The [MASK] sat.")

    before, after = (open_model(each, FillsMasks) for each in (model, find_model(str(folder))))
    blanks = (each.fill("The [MASK] sat.").blanks[0] for each in (before, after))
    first, second = ([choice.probability for choice in blank.candidates] for blank in blanks)
    assert second == pytest.approx(first, rel=0.01)  # a run leaves out the special tokens
    assert after.is_chinese == before.is_chinese


@pytest.mark.parametrize("kind", ["classify", "pair", "tag", "qa"])
def test_each_task_gives_the_same_logits_and_opens_here_again(tmp_path, kind):
    model = find_model(str(RELEASED / f"finetune-{kind}"))
    again = assert_same_logits(model, tmp_path / "out")
    given = ("Who ran?", "Tom ran to 北京.") if kind in ("pair", "qa") else ("Tom ran to 北京.",)
    before, after = (vars(predict_text(each, *given)[0]) for each in (model, again))
    for name, value in before.items():
        assert after[name] == (value if name == "spans" else pytest.approx(value, abs=1e-4))


def test_a_score_comes_out_on_its_own_scale(tmp_path, finetune):
    data = tmp_path / "scores.csv"
    data.write_text("text,label\n" + "".join(f"cat {n},{50 + n / 3}\n" for n in range(40)))
    model = finetune("bert-en", data)
    before, after = (
        predict_text(each, "好 cat")[0].score
        for each in (model, assert_same_logits(model, tmp_path / "out"))
    )
    assert after == pytest.approx(before, abs=1e-3) and before > 40


def test_dna_is_given_to_the_tokenizer_as_it_is(tmp_path, finetune):
    dice, data = random.Random(0), tmp_path / "dna.csv"
    rows = (f"{''.join(dice.choices('ACGT', k=40))},{'外内'[n % 2]}\n" for n in range(40))
    data.write_text("text,label\n" + "".join(rows), encoding="utf-8")
    assert_same_logits(finetune("bert-en", data), tmp_path / "out", ["ACGTTGCA", "acg u\nNRA-t"])


def published(folder, family):
    """A random base with a tokenizer, as transformers saves one."""
    if family == "GPT2":  # it puts nothing round a text, and has no padding
        backend, tokens = learn_bpe(TEXTS, 300), {"eos_token": END}
    else:
        backend = portable(OwnPieces.learn(TEXTS, 50))
        tokens = {"pad_token": "[PAD]", "mask_token": "[MASK]", "unk_token": "[UNK]"}
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **tokens)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= dict.fromkeys(("intermediate_size", "hidden_dim", "embedding_size", "d_ff"), 8)
    ids = {"pad_token_id": tokenizer.pad_token_id, "decoder_start_token_id": 0}
    kind = getattr(transformers, f"{family}Model")
    config = kind.config_class(vocab_size=len(tokenizer), initializer_range=0.5, **sizes, **ids)
    torch.manual_seed(0)
    kind(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.mark.parametrize(
    ("family", "kind"),
    [
        *((family, "pair") for family in ("Bert", "DistilBert", "Roberta", "Albert", "GPT2")),
        *(("Electra", "classify"), ("Roberta", "qa"), ("GPT2", "tag")),
    ],
)
def test_a_published_base_is_exported_with_our_head(tmp_path, finetune, family, kind):
    model = finetune(published(tmp_path / "base", family), task=kind)
    again = assert_same_logits(model, tmp_path / "out")
    assert open_model(again, Predicts).task == kind


@pytest.mark.parametrize("family", ["DistilBert", "Roberta"])
def test_adapters_are_merged_into_the_export(tmp_path, finetune, family):
    model = finetune(published(tmp_path / "base", family), tuning="lora")
    assert_same_logits(model, tmp_path / "out")


def test_a_head_that_transformers_cannot_express_is_refused(tmp_path, finetune):
    model = finetune(published(tmp_path / "base", "T5"), task="classify")
    with pytest.raises(InputError, match="no t5 model for this task"):
        exported(model, tmp_path / "out")
    assert not (tmp_path / "out").exists()
