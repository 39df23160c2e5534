import pytest

from nlplab.engine.exercises.catalogue import find_sheet
from nlplab.engine.exercises.checker import Checker, Request


@pytest.fixture(scope="session")
def checker():
    with Checker() as each:
        yield each


@pytest.fixture
def check(checker):
    return lambda name, source, **options: checker.ask(
        Request(find_sheet(name), "answer.py", source, **options)
    )
