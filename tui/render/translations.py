"""Two models' translations of one sentence and their attention, with the differences marked."""

from dataclasses import replace

from rich.console import Group, RenderableType
from rich.text import Text

from nlplab.engine.inspect.attention_map import Attention
from nlplab.tui.render.attention import head_heatmap
from nlplab.tui.render.heatmap import Heatmap, Whole
from nlplab.tui.render.lessons import changed_words

NOTABLE = 0.25  # a change of weight that is marked


def compared(
    before: Attention, after: Attention, kind: int, layer: int, head: int | None
) -> tuple[RenderableType, RenderableType]:
    def heatmap(attention: Attention) -> Heatmap | None:
        if not attention.maps:
            return None
        shown = attention.maps[kind % len(attention.maps)]
        layers, heads = shown.weights.shape[:2]
        return head_heatmap(shown, min(layer, layers - 1), head and min(head, heads - 1))

    old, new = heatmap(before), heatmap(after)
    if old and new and old.columns == new.columns:
        marked = new.values < 0
        for row, (one, other) in enumerate(zip(old.rows, new.rows, strict=False)):
            if one == other:
                marked[row] = abs(old.values[row] - new.values[row]) > NOTABLE
        new = replace(new, marked=marked)

    def side(line: Text, picture: Heatmap | None) -> RenderableType:
        return Group(line, Whole(picture, 3) if picture else Text("No attention.", "muted"))

    return (
        side(changed_words(after.output, before.output), old),
        side(changed_words(before.output, after.output), new),
    )
