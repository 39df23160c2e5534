"""An encoder's pieces as a `tokenizer.json`, which cuts any text as we do with no code of ours."""

import re
from collections.abc import Sequence

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, pre_tokenizers, processors
from tokenizers.normalizers import Lowercase, Normalizer, Replace
from tokenizers.normalizers import Sequence as InTurn

from nlplab.engine.data.corpus import UNKNOWN
from nlplab.engine.data.language import FULL_WIDTH, FULL_WIDTH_INSIDE, HAN
from nlplab.engine.data.pieces import LETTER, SPECIALS, HubPieces, OwnPieces, Pieces
from nlplab.engine.data.subwords import CHUNK

STAND_IN = "\ufdd0"  # Unicode keeps it for a program's own use


def portable(pieces: Pieces, first: Sequence[Normalizer] = ()) -> Tokenizer:
    """`first` is done to a text before all else."""
    if isinstance(pieces, OwnPieces):
        tokenizer = _own_tokenizer(pieces)
    else:
        assert isinstance(pieces, HubPieces)
        tokenizer = Tokenizer.from_str(pieces.tokenizer.to_str())
    if first:
        tokenizer.normalizer = InTurn([*first, *filter(None, [tokenizer.normalizer])])
    if not tokenizer.num_special_tokens_to_add(is_pair=True):  # ours, or GPT-2's
        tokenizer.post_processor = _template(tokenizer, pieces)
    return tokenizer


def to_half_width() -> list[Normalizer]:
    """As `language.half_width` does."""
    steps: list[Normalizer] = [Replace(chr(code), half) for code, half in FULL_WIDTH.items()]
    marks = sorted(set(re.findall("[！-～]", FULL_WIDTH_INSIDE.pattern)))
    inside = f"(?={FULL_WIDTH_INSIDE.pattern})"
    return steps + [Replace(Regex(inside + mark), chr(ord(mark) - 0xFEE0)) for mark in marks]


def _own_tokenizer(pieces: OwnPieces) -> Tokenizer:
    subwords, unknown = pieces.subwords, SPECIALS[1]
    numbers = {piece: number for number, piece in enumerate(subwords.pieces)}
    tokenizer = Tokenizer(models.BPE(numbers, subwords.merges, byte_fallback=True))
    tokenizer.normalizer = InTurn(
        [
            *(to_half_width() if pieces.folds else ()),
            # A token has one spelling, so both of this one's are put aside, and come back as one.
            Replace(Regex(f"{re.escape(unknown)}|{UNKNOWN}"), STAND_IN),
            # Python takes these for spaces, and knows how a Greek word ends.
            Replace(Regex(r"[\x{1c}-\x{1f}]"), " "),
            Replace(Regex(r"(?<=\p{Cased})Σ(?!\p{M}*\p{Cased})"), "ς"),
            Lowercase(),
            Replace(STAND_IN, unknown),
        ]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(_regex(rf"{LETTER}+|\d+|\S"), "removed", invert=True),
            pre_tokenizers.Metaspace(" ", split=False),  # every word gets a space before it,
            pre_tokenizers.Split(Regex(f" (?={HAN.pattern})"), "removed"),  # but no Chinese one
            pre_tokenizers.Split(_regex(CHUNK.pattern), "isolated"),
        ]
    )
    tokenizer.decoder = decoders.Sequence(
        [decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", left=1)]
    )
    tokenizer.add_special_tokens(
        [AddedToken(each, normalized=each == unknown) for each in SPECIALS]
    )
    return tokenizer


def _regex(pattern: str) -> Regex:
    r"""To the library's engine, \xbf would be a byte and not a character."""
    return Regex(re.sub(r"\\x(..)", r"\\x{\1}", pattern))


def _template(tokenizer: Tokenizer, pieces: Pieces) -> processors.TemplateProcessing:
    layout = pieces.layout
    names = {n: tokenizer.id_to_token(n) for n in layout.before + layout.between + layout.after}
    before, between, after = (
        [names[n] for n in ids] for ids in (layout.before, layout.between, layout.after)
    )
    return processors.TemplateProcessing(
        single=[*before, "$A", *after],
        pair=[*before, "$A", *between, *(f"{each}:1" for each in ("$B", *after))],
        special_tokens=[(name, number) for number, name in names.items()],
    )
