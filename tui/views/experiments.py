"""An experiment's claim, table and verdict, at one of its two sizes."""

from pathlib import Path

from nlplab.engine.errors import InputError
from nlplab.engine.experiments.design import find_design
from nlplab.engine.experiments.trial import Progress, Trial
from nlplab.engine.messages import N_, _
from nlplab.tui.render.experiment import ExperimentPicture
from nlplab.tui.views.view import Box, Sheet, View, notes


class SizeView(View):
    """Its name is that of its size in the experiments' files."""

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


class FullView(SizeView):
    NAME = N_("full")


class QuickView(SizeView):
    NAME = N_("quick")
