"""Arbitrary codes for words, against the learnt ones."""

from textual.binding import Binding

from nlplab.engine.labs.vectors.codes import Codes, codes_of, example_words
from nlplab.engine.labs.vectors.model import WordVectors
from nlplab.engine.messages import N_, _, ngettext
from nlplab.tui.cycling import following
from nlplab.tui.render.codes import CodesPicture, likeness_grid, measure_name
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import Box, Control, Sheet, notes

KINDS = {
    "id": _("Ids"),
    "one-hot": _("One-hot codes"),
    "random": _("Random vectors"),
    "learnt": _("Learnt vectors"),
}


class CodesView(ModelView[WordVectors, Codes]):
    NAME, NEEDS, OWN_TEXT = N_("codes"), WordVectors, N_("A few words, some of them related")
    BINDINGS = [Binding("n", "next_kind", show=False, tooltip=_("The next kind of code"))]
    DEFAULT_CSS = "CodesView .box.side { width: 48%; overflow-y: hidden; }"

    kind = "id"

    def example(self, model: WordVectors) -> str:
        return example_words(model)

    def compute(self, model: WordVectors, subject: Subject) -> Codes:
        return codes_of(model, subject.text)

    def draw(self, found: Codes) -> Sheet:
        numbers = found.codings[self.kind].codes.shape[1]
        size = ngettext("{count:,} number a word", "{count:,} numbers a word", numbers)
        boxes = [
            Box(CodesPicture(found, self.kind), KINDS[self.kind], size),
            Box(likeness_grid(found, self.kind), measure_name(self.kind), self.caption),
        ]
        next_kind = Control("n", _("next: {kind}", kind=KINDS[following(self.kind, list(KINDS))]))
        return Sheet(boxes, below=notes([found.remark]), controls=[next_kind], tall=True)

    def action_next_kind(self) -> None:
        self.kind = following(self.kind, list(KINDS))
        self.redraw()
