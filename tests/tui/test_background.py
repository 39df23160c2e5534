"""Work off the UI's thread."""

import gc
import sys
from queue import Queue
from types import SimpleNamespace

import pytest

from nlplab.tui.background import LARGE_IMPORT, Background


@pytest.mark.parametrize(("modules", "frozen"), [(0, False), (LARGE_IMPORT + 1, True)])
def test_the_collector_passes_over_what_a_large_import_made(monkeypatch, modules, frozen):
    def work():
        for number in range(modules):
            monkeypatch.setitem(sys.modules, f"imported_{number}", sys)

    gc.unfreeze()
    delivered = Queue()
    Background(SimpleNamespace(call_later=delivered.put)).submit("key", work, print, print)
    delivered.get(timeout=30)
    assert bool(gc.get_freeze_count()) == frozen
    gc.unfreeze()


@pytest.mark.parametrize(("running", "delivered"), [(True, [42]), (False, [])])
def test_a_result_that_comes_while_the_app_quits_is_dropped(running, delivered):
    waiting, got = Queue(), []
    app = SimpleNamespace(is_running=running, call_later=waiting.put)
    Background(app).submit("key", lambda: 42, got.append, got.append)
    waiting.get(timeout=30)()
    assert got == delivered
