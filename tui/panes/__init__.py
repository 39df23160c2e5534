"""The list of panes, in the order of their tabs. Each is imported when it is first opened."""

from dataclasses import dataclass

from nlplab.engine.hub.names import HUB_LAB
from nlplab.engine.labs import LABS


@dataclass(frozen=True)
class PaneEntry:
    key: str
    name: str  # of its lab, its module here, its class NamePane, and its text in assets/help
    title: str
    short: str  # at most five letters, so that twelve tabs fit in 80 columns
    labs: tuple[str, ...] = ()  # whose models it shows


_TABS = (
    PaneEntry("1", "vectors", "Vectors", "Vec", ("vectors",)),
    PaneEntry("2", "parser", "Parser", "Parse", ("parser",)),
    PaneEntry("3", "translator", "Translate", "Trans", ("translator",)),
    PaneEntry("4", "bert", "BERT", "BERT", ("bert", "finetune", HUB_LAB)),
    PaneEntry("5", "images", "Images", "Img", ("images",)),
    PaneEntry("6", "grid", "Grid", "Grid"),
    PaneEntry("7", "ratio", "Ratio", "Ratio"),
    PaneEntry("8", "runs", "Runs", "Runs"),
    PaneEntry("9", "experiments", "Experiments", "Exp"),
    PaneEntry("ctrl+f", "finetune", "Fine-tune", "Tune", ("finetune", "bert", HUB_LAB)),
)
PANES = {entry.name: entry for entry in _TABS}
# A lab with no line above still gets a tab, though no key.
PANES |= {lab: PaneEntry("", lab, lab.title(), lab[:5], (lab,)) for lab in LABS if lab not in PANES}
