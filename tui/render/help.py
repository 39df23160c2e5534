"""A pane's help: its text from assets/help, then its keys."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.markdown import Markdown
from rich.table import Table
from rich.text import Text

from nlplab.assets import ASSETS
from nlplab.engine.messages import _, translate_paragraphs


def help_page(pane: str, keys: Sequence[tuple[str, str]]) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    for key, meaning in keys:
        table.add_row(Text(key, "warm", justify="right"), Text(meaning))
    text = translate_paragraphs((ASSETS / "help" / f"{pane}.md").read_text("utf-8"))
    return Group(Markdown(f"{text}\n\n## {_('Keys')}\n"), Text(), table)
