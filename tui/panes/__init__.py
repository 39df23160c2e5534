"""The list of panes, in the order of their tabs. Each is imported when it is first opened."""

from dataclasses import dataclass
from importlib.util import find_spec

from nlplab.engine.hub.names import HUB_LAB
from nlplab.engine.labs import LABS
from nlplab.engine.messages import N_


@dataclass(frozen=True)
class PaneEntry:
    key: str
    name: str  # of its lab, its module here, its class NamePane, and its text in assets/help
    title: str
    short: str  # at most five letters, so that twelve tabs fit in 80 columns
    labs: tuple[str, ...] = ()  # whose models it shows


_TABS = (
    PaneEntry("1", "vectors", N_("Vectors"), N_("Vec"), ("vectors",)),
    PaneEntry("2", "parser", N_("Parser"), N_("Parse"), ("parser",)),
    PaneEntry("3", "translator", N_("Translate"), N_("Trans"), ("translator",)),
    PaneEntry("4", "bert", "BERT", "BERT", ("bert", "finetune", HUB_LAB)),
    PaneEntry("5", "images", N_("Images"), N_("Img"), ("images",)),
    PaneEntry("6", "grid", N_("Grid"), N_("Grid")),
    PaneEntry("7", "ratio", N_("Ratio"), N_("Ratio")),
    PaneEntry("8", "runs", N_("Runs"), N_("Runs")),
    PaneEntry("9", "experiments", N_("Experiments"), N_("Exp")),
    PaneEntry("0", "learn", N_("Learn"), N_("Learn")),
    PaneEntry("ctrl+f", "finetune", N_("Fine-tune"), N_("Tune"), ("finetune", "bert", HUB_LAB)),
    PaneEntry("ctrl+g", "gpt", "GPT", "GPT", ("gpt", HUB_LAB)),
)
PANES = {entry.name: entry for entry in _TABS}
for _lab in LABS:  # one with a pane here but no line above still gets a tab, though no key
    if _lab not in PANES and find_spec(f"{__name__}.{_lab}"):
        PANES[_lab] = PaneEntry("", _lab, _lab.title(), _lab[:5].title(), (_lab,))
