"""A published model's tokenizer. BERT's own is read directly, which needs no torch."""

import re
from pathlib import Path

from tokenizers import BertWordPieceTokenizer, Tokenizer

from nlplab.engine.data.pieces import MASK, HubPieces
from nlplab.engine.hub.files import read_json


def published_pieces(folder: Path) -> HubPieces:
    is_bert = read_json(folder / "config.json").get("model_type") in ("bert", "distilbert")
    if is_bert and (pieces := _word_pieces(folder)):
        return pieces
    from nlplab.engine.hub.wrapped import auto_pieces

    return auto_pieces(folder)


def _word_pieces(folder: Path) -> HubPieces | None:
    """None if the folder asks for another tokenizer than BERT's."""
    options = read_json(folder / "tokenizer_config.json")
    kind = options.get("tokenizer_class") or "BertTokenizer"
    roles = {"mask": MASK, "unk": "[UNK]"}
    as_it_is = kind == "PreTrainedTokenizerFast" and (folder / "tokenizer.json").exists()
    if as_it_is and all(options.get(f"{role}_token") == token for role, token in roles.items()):
        return HubPieces(Tokenizer.from_file(str(folder / "tokenizer.json")), roles)
    if not re.fullmatch("(Distil)?BertTokenizer(Fast)?", kind) or any(
        options.get(f"{role}_token", token) != token for role, token in roles.items()
    ):
        return None
    lowercase = options.get("do_lower_case", True)
    if (folder / "tokenizer.json").exists():
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        if getattr(tokenizer.normalizer, "lowercase", None) != lowercase:
            return None
    elif (folder / "vocab.txt").exists() and not (folder / "added_tokens.json").exists():
        built = BertWordPieceTokenizer(
            str(folder / "vocab.txt"),
            handle_chinese_chars=options.get("tokenize_chinese_chars", True),
            strip_accents=options.get("strip_accents"),
            lowercase=lowercase,
        )
        tokenizer = Tokenizer.from_str(built.to_str())
    else:
        return None
    return HubPieces(tokenizer, roles)
