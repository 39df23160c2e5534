"""Models that came fine-tuned, against transformers itself, one text at a time."""

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.predicting import predict_file, predict_text
from nlplab.engine.models import find_model, score_model

transformers = pytest.importorskip("transformers")

WORDS = "! [CLS] [SEP] [PAD] [UNK] the a cat dog sat ran || nba 2012".split()  # noqa: SIM905
TEXTS = ["the cat sat", "a dog", "cat !", "the dog ran the cat sat a dog", "dog " * 40]
BERT = "[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1"
ROBERTA = "[CLS] $A [SEP]", "[CLS] $A [SEP] [SEP] $B [SEP]"
XLNET = "$A [SEP] [CLS]:2", "$A [SEP] $B:1 [SEP]:1 [CLS]:2"
SMALL = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
BART = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.5}
FAMILIES = {
    "Bert": (BERT, SMALL | {"intermediate_size": 8}),
    "Roberta": (ROBERTA, SMALL | {"pad_token_id": 3, "type_vocab_size": 1, "intermediate_size": 8}),
    "GPT2": (None, SMALL),
    "XLNet": (XLNET, {"d_model": 16, "n_layer": 1, "n_head": 2, "d_head": 8, "d_inner": 8}),
    "Bart": (ROBERTA, BART | {"eos_token_id": 2, "pad_token_id": 3}),
}


def saved(folder, family, head="SequenceClassification", **changes):
    """Our reference to a random model, and a function that gives transformers' logits."""
    template, sizes = FAMILIES[family]
    backend = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    if template:
        specials = [("[CLS]", 1), ("[SEP]", 2)]
        backend.post_processor = processors.TemplateProcessing(*template, specials)
        backend.add_special_tokens(["[CLS]", "[SEP]"])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, model_max_length=24, eos_token="[SEP]"
    )
    torch.manual_seed(0)
    kind = getattr(transformers, f"{family}For{head}")
    config = kind.config_class(vocab_size=len(WORDS), initializer_range=0.5, **sizes | changes)
    theirs = kind(config).eval()
    theirs.save_pretrained(folder)
    tokenizer.save_pretrained(folder)

    @torch.no_grad()
    def logits(*texts):
        segments = family in ("Bert", "XLNet")
        inputs = tokenizer(
            *texts, truncation=True, return_tensors="pt", return_token_type_ids=segments
        )
        return theirs(**inputs).logits[0]

    return find_model(str(folder)), logits


def assert_probabilities(found, wanted):
    by_number = [found.probabilities[f"LABEL_{n}"] for n in range(len(wanted))]
    assert by_number == pytest.approx(wanted.tolist(), abs=1e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_texts_and_pairs_in_one_file_get_transformers_answers(tmp_path, family):
    model, logits = saved(tmp_path, family, num_labels=3)
    inputs = [
        *zip(TEXTS),
        ("dog sat",),
        *zip(TEXTS, TEXTS[::-1], strict=True),
        (TEXTS[4], "cat " * 30),
    ]
    found, _ = predict_file(model, "".join(" || ".join(each) + "\n" for each in inputs), "a.txt")
    for prediction, texts in zip(found, inputs, strict=True):
        assert_probabilities(prediction, logits(*texts).softmax(-1))


@pytest.mark.parametrize(
    ("text", "name", "second"),
    [
        ("question1,question2\nthe cat,a dog\n", "a.csv", ""),
        ("the cat\ta dog\n", "a.tsv", ""),
        ("the cat\ta dog\nthe cat\tthe dog\nthe cat\tcat sat\n", "a.tsv", ""),
        ("the cat\n", "a.txt", "a dog"),
        ("id,text\n1,the cat\n", "a.csv", "a dog"),
    ],
)
def test_a_pair_is_a_pair_however_it_comes(tmp_path, text, name, second):
    model, logits = saved(tmp_path, "Bert")
    [found, *_], _ = predict_file(model, text, name, second)
    assert_probabilities(found, logits("the cat", "a dog").softmax(-1))


def test_an_inference_model_insists_on_two_texts(tmp_path):
    model, _ = saved(tmp_path, "Bert", id2label={0: "ENTAILMENT", 1: "other"})
    with pytest.raises(InputError, match="needs two sentences"):
        predict_text(model, "the cat")


def test_each_of_several_labels_has_its_own_sigmoid(tmp_path):
    model, logits = saved(tmp_path, "Bert", num_labels=5, problem_type="multi_label_classification")
    found, wanted = predict_text(model, TEXTS[0])[0], logits(TEXTS[0]).sigmoid()
    assert_probabilities(found, wanted)
    likely = [f"LABEL_{n}" for n in range(5) if wanted[n] > 0.5]
    assert sorted(found.labels) == likely
    (tmp_path / "a.tsv").write_text(f"text\tlabels\n{TEXTS[0]}\t{', '.join(likely)}\n")
    assert score_model(model, Source(str(tmp_path / "a.tsv"))).scores["f1"] == 100


@pytest.mark.parametrize(("outputs", "problem"), [(1, None), (1, "regression"), (3, "regression")])
def test_a_regression_head_gives_its_numbers(tmp_path, outputs, problem):
    model, logits = saved(tmp_path, "Bert", num_labels=outputs, problem_type=problem)
    found, wanted = predict_text(model, "the cat || a dog")[0], logits("the cat", "a dog")
    assert list(found.scores.values()) == pytest.approx(wanted.tolist(), abs=1e-4)
    assert found.probability == (
        None if problem else pytest.approx(wanted.sigmoid().item(), abs=1e-4)
    )
    if outputs == 1:
        rows = "".join(f"{text},a dog,{3 * logits(text, 'a dog').item()}\n" for text in TEXTS)
        (tmp_path / "a.csv").write_text("sentence1,sentence2,score\n" + rows)
        scores = score_model(model, Source(str(tmp_path / "a.csv"))).scores
        assert scores["pearson"] == pytest.approx(100, abs=1e-3)


@pytest.mark.parametrize("family", ["Bert", "GPT2"])
def test_a_tagger_reads_full_width_as_half_width_and_prints_it_as_typed(tmp_path, family):
    model, logits = saved(tmp_path, family, "TokenClassification", num_labels=4)
    wanted = logits("the nba 2012 !").softmax(-1).max(-1).values
    found = predict_text(model, "the ｎｂａ ２０１２！")[0]
    assert found.words == ["the", "ｎｂａ", "２０１２", "！"]
    assert found.probabilities == pytest.approx(wanted[family == "Bert" :][:4].tolist(), abs=1e-4)
