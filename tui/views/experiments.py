"""An experiment's claim, table and verdict, at one of its two sizes."""

from dataclasses import replace
from pathlib import Path

from nlplab.engine.errors import InputError
from nlplab.engine.experiments.design import experiment_files, find_design
from nlplab.engine.experiments.trial import Progress, Trial
from nlplab.engine.experiments.verdict import Judgement
from nlplab.engine.messages import N_, _
from nlplab.tui.render.experiment import ExperimentPicture
from nlplab.tui.views.view import Box, Sheet, View, notes


class SizeView(View):
    """Its name is that of its size in the experiments' files."""

    found: Judgement | None = None
    tells = True  # or a lesson shows the claim alone, until the learner has predicted the verdict

    def trial(self, path: Path) -> Trial:
        return Trial(find_design(str(path), self.NAME))

    def show(self, path: Path, progress: Progress | None) -> None:
        try:
            trial = self.trial(path)
            picture = ExperimentPicture(trial.design, progress or trial.progress())
            hint = _("t runs the {size} size here", size=_(self.NAME))
            box = Box(picture, trial.design.name, hint)
        except InputError as error:
            box = Box(notes([str(error)])[0], path.stem)
        self.paint(Sheet([box]))

    def show_example(self, text: str) -> None:
        """The result that came with nlplab, whatever the learner has run since."""
        if text not in experiment_files():  # or a lesson could read any file
            raise InputError(_("This view cannot show {name}.", name=text))
        trial = Trial(find_design(text, self.NAME))
        progress = trial.recorded_progress()
        self.found = progress.outcome
        shown = progress if self.tells else replace(progress, cells=[])
        title = trial.design.name if self.tells else _("A claim to test: is it true?")
        self.paint(Sheet([Box(ExperimentPicture(trial.design, shown), title)]))


class FullView(SizeView):
    NAME = N_("full")


class QuickView(SizeView):
    NAME = N_("quick")
