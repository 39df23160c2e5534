"""Under the prompt: what a starter learnt from, and which words of the input it hardly knows."""

from functools import partial

from rich.text import Text

from nlplab.engine.inspect.protocols import KnowsWords
from nlplab.engine.messages import _
from nlplab.engine.models import excuse, open_model
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.starters import starters
from nlplab.tui.app import shell_of
from nlplab.tui.render.text import visible
from nlplab.tui.widgets.picture import Picture
from nlplab.tui.widgets.prompt import Prompt

MOST = 1000  # characters looked at


class StarterLine(Picture):
    DEFAULT_CSS = "StarterLine { height: 1; padding: 0 1 0 3; }"

    def __init__(self, prompt: Prompt) -> None:
        super().__init__(classes=None)
        self.prompt, self.display = prompt, False

    def describe(self, model: Model, text: str) -> None:
        self._draw(model, [])
        work = partial(_unfamiliar, model, text[:MOST])
        shell_of(self).background.submit(self, work, partial(self._draw, model), _shown)

    def _draw(self, model: Model, words: list[str]) -> None:
        self.display = model.is_starter
        self.prompt.mark(words)
        if model.is_starter:
            learnt = _(starters()[model.name].learnt)
            line = Text(_("Learnt from {data}.", data=learnt), "muted", no_wrap=True)
            if words:
                line.append(_(" Hardly saw: {words}", words=visible(" ".join(words))), "warm")
            line.overflow = "ellipsis"
            self.show(line)


def _unfamiliar(model: Model, text: str) -> list[str]:
    if not (model.is_starter and text) or excuse(model, KnowsWords):
        return []
    return open_model(model, KnowsWords).unfamiliar(text)


def _shown(error: Exception) -> None:
    """The view asks the same model, and shows why it cannot be opened."""
