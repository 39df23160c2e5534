"""How byte-pair encoding builds a text's pieces, a merge at a time."""

from typing import NamedTuple

from textual.binding import Binding

from nlplab.engine.data.subwords import MergeStep
from nlplab.engine.decoding.results import Search
from nlplab.engine.inspect.protocols import Merges, Translates
from nlplab.engine.messages import N_, _, ngettext, pgettext
from nlplab.tui.render.merges import MergesPicture
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import Box, Control, Sheet

TITLES = {
    "": _("Subwords"),
    "source": _("Subwords of the source language"),
    "target": _("Subwords of the target language"),
}


class Merged(NamedTuple):
    steps: list[MergeStep]
    side: str  # source or target, if the model has a vocabulary for each


class SubwordsView(ModelView[Merges, Merged]):
    NAME, NEEDS, UNIT = N_("subwords"), Merges, pgettext("unit", "merge")
    BINDINGS = [Binding("n", "other_side", show=False, tooltip=_("The text, or its translation"))]

    translated = False

    def compute(self, model: Merges, subject: Subject) -> Merged:
        text, side = subject.text, model.side_for(subject.text)
        if self.translated and side and isinstance(model, Translates):
            text, side = model.translate([text], Search())[0][0].translation, "target"
        return Merged(model.merge_steps(text, side), side)

    def steps(self, found: Merged) -> int:
        return len(found.steps) - 1

    def draw(self, found: Merged) -> Sheet:
        position = min(self.stepper.position, len(found.steps) - 1)
        title = TITLES[found.side]
        pieces = len(found.steps[position].pieces)
        count = ngettext("{count} piece · ▁ is a space", "{count} pieces · ▁ is a space", pieces)
        other = Control("n", _("your sentence") if self.translated else _("its translation"))
        box = Box(MergesPicture(found.steps, position), f"{title} · {self.caption}", count)
        return Sheet([box], controls=[other] if found.side else [], steps=True, tall=True)

    def action_other_side(self) -> None:
        self.translated = not self.translated
        self.recompute(afresh=True)
