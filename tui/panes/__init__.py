"""The catalogue of panes. Each is imported when it is first opened."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PaneEntry:
    name: str  # of its module here, and of its text in assets/help
    title: str
    kind: str  # its class
    labs: tuple[str, ...] = ()  # whose runs it shows


_PANES = (
    PaneEntry("vectors", "Vectors", "VectorsPane", ("vectors",)),
    PaneEntry("parser", "Parser", "ParserPane", ("parser",)),
    PaneEntry("translator", "Translate", "TranslatorPane", ("translator",)),
    PaneEntry("bert", "BERT", "BertPane", ("bert", "finetune")),
    PaneEntry("images", "Images", "ImagesPane", ("images",)),
    PaneEntry("grid", "Grid", "GridPane"),
    PaneEntry("ratio", "Ratio", "RatioPane"),
    PaneEntry("runs", "Runs", "RunsPane"),
    PaneEntry("experiments", "Experiments", "ExperimentsPane"),
)
PANES = {entry.name: entry for entry in _PANES}


def pane_for(name: str) -> str | None:
    """The pane that has this name, or that shows this lab."""
    return next((key for key, entry in PANES.items() if name in (key, *entry.labs)), None)
