"""What an encoder such as BERT knows: masked words, the senses of a word, and syntax."""

from functools import lru_cache
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from nlplab.engine.data.sources import Source
from nlplab.engine.data.treebank import Tree
from nlplab.engine.encoders.answers import OpenEncoder
from nlplab.engine.encoders.samples import typed_uses
from nlplab.engine.inspect.protocols import FillsMasks
from nlplab.engine.inspect.results import Filled, HeadScores, Senses
from nlplab.engine.messages import N_, _
from nlplab.tui.render import senses, syntax
from nlplab.tui.render.masks import FilledPicture, HeldOut
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import Box, Sheet, browse_keys, notes

QUICK_SYNTAX = 6e9  # operations


class Masks(NamedTuple):
    filled: Filled
    held_out: list[Filled]
    origin: str  # of the held-out sentences


class MasksView(ModelView[FillsMasks, Masks]):
    NAME, NEEDS, STARTER = N_("masks"), FillsMasks, FillsMasks.starter
    BINDINGS = browse_keys(_("Next word to mask"), _("Previous word to mask"), across=True)
    DEFAULT_CSS = """
    MasksView {
        .boxes { layout: vertical; }
        .box.main { min-height: 7; max-height: 14; }
        &.plain .box.main { max-height: 100%; }
        .side { overflow-y: hidden; }
    }
    """

    masked_word, top = 1, 3

    def compute(self, model: FillsMasks, subject: Subject) -> Masks:
        return Masks(model.fill(subject.text, self.top, self.masked_word), *model.fill_held_out())

    def draw(self, found: Masks) -> Sheet:
        hint = _("←→ mask another word") if found.filled.blanks[0].true else ""
        right = sum(each.blanks[0].true_rank == 1 for each in found.held_out)
        boxes = [
            Box(FilledPicture(found.filled), self.titled(_("Fill in")), hint),
            Box(
                HeldOut(found.held_out),
                _(found.origin),
                _("{right} of {count} right", right=right, count=len(found.held_out)),
            ),
        ]
        return Sheet(boxes, below=notes(found.filled.notes))

    def compare(self, before: Masks, after: Masks) -> RenderableType:
        def side(own: Masks, other: Masks) -> RenderableType:
            return Group(FilledPicture(own.filled, other.filled), "", HeldOut(own.held_out))

        return self.beside(side(before, after), side(after, before))

    def on_resize(self) -> None:
        if (top := max(3, min(10, self.size.height // 2 - 5))) != self.top:  # what fits in its box
            self.top = top
            self.recompute()

    def action_browse(self, by: int) -> None:
        self.masked_word += by
        self.recompute()


class SensesView(ModelView[OpenEncoder, Senses]):
    NAME, NEEDS = N_("senses"), OpenEncoder
    OWN_TEXT = N_("A word, a colon, and sentences with | between them")
    BINDINGS = browse_keys(_("Next layer"), _("Previous layer"), across=True)

    layer_number = -1

    def example(self, model: OpenEncoder) -> str:
        return model.prompts["senses"]

    def compute(self, model: OpenEncoder, subject: Subject) -> Senses:
        return model.senses(typed_uses(subject.text))

    def draw(self, found: Senses) -> Sheet:
        layer = self.layer_number % len(found.similarity)
        message = _("{word} · cosines · {layer} · {caption}")
        title = message.format(
            word=found.word, layer=senses.layer_name(layer), caption=self.caption
        )
        box = Box(senses.SensesPicture(found, layer), title, _("←→ layer"))
        return Sheet([box], _headline(senses.verdict(found, layer)), notes(found.notes), tall=True)

    def action_browse(self, by: int) -> None:
        self.layer_number += by
        self.redraw()


class SyntaxView(ModelView[OpenEncoder, tuple[HeadScores, Source]]):
    NAME, NEEDS, TAKES_TEXT = N_("syntax"), OpenEncoder, False

    def compute(self, model: OpenEncoder, subject: Subject) -> tuple[HeadScores, Source]:
        from nlplab.engine.encoders.syntax import usual_treebank

        source = subject.data or usual_treebank(model.is_chinese)
        return model.head_scores(_trees(source), QUICK_SYNTAX), source

    def draw(self, found: tuple[HeadScores, Source]) -> Sheet:
        scores, source = found
        message = _("Heads against {arcs:,} arcs of {data} · {caption}")
        title = message.format(arcs=scores.arcs, data=source.label, caption=self.caption)
        box = Box(syntax.SyntaxPicture(scores), title)
        return Sheet([box], _headline(syntax.summary(scores)), notes(scores.notes), tall=True)


@lru_cache(maxsize=2)
def _trees(source: Source) -> list[Tree]:
    from nlplab.engine.encoders.syntax import gold_trees

    return gold_trees(source)


def _headline(text: str) -> list[Text]:
    return [Text(text, "gold")] if text else []
