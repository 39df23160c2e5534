"""Pictures, printed in a terminal or displayed in a notebook."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

if TYPE_CHECKING:
    from rich.console import RenderableType

    from nlplab.engine.data.treebank import Tree
    from nlplab.engine.inspect.attention_map import AttentionMap

NOTEBOOK_WIDTH = 110  # cells


def show(result: "Tree | AttentionMap", layer: int = -1, head: int | None = None) -> None:
    """Draw a tree, or one layer of attention: one head (from 0), or the mean of them."""
    from nlplab.engine.data.treebank import Tree
    from nlplab.engine.inspect.attention_map import AttentionMap
    from nlplab.tui.render.attention import head_heatmap
    from nlplab.tui.render.heatmap import Whole
    from nlplab.tui.render.tree import TreePicture

    if isinstance(result, Tree):
        _draw(TreePicture(result))
        return
    if not isinstance(result, AttentionMap):
        raise InputError(_("show takes one tree or one map, such as attend(text)['cross']."))
    layers, heads = result.weights.shape[:2]
    if not (-layers <= layer < layers and 0 <= (head or 0) < heads):
        message = _("This map has layers 0 to {last_layer} and heads 0 to {last_head}.")
        raise InputError(message.format(last_layer=layers - 1, last_head=heads - 1))
    _draw(Whole(head_heatmap(result, layer, head)))


def heatmap(
    matrix: Any, rows: Iterable[object] | None = None, columns: Iterable[object] | None = None
) -> None:
    """Draw an array, a tensor or nested lists. Without labels, they are numbered from 0."""
    from nlplab.tui.render.matrix import matrix_picture

    _draw(matrix_picture(matrix, rows, columns))


def _draw(picture: "RenderableType") -> None:
    from nlplab.console.streams import print_picture
    from nlplab.tui.render.export import as_document
    from nlplab.tui.render.theme import terminal_console

    if not terminal_console().is_jupyter:
        print_picture(picture)
        return
    # As an image, since a browser's fonts would not keep Chinese labels in line with their cells.
    kinds = {"image/svg+xml": ".svg", "text/plain": ".txt"}
    forms = {mime: as_document(picture, kind, NOTEBOOK_WIDTH) for mime, kind in kinds.items()}
    import_module("IPython.display").display(forms, raw=True)
