import itertools

import pytest

from tests.tree.scripted import ScriptedTree


@pytest.fixture
def tree(panel):
    return ScriptedTree(panel)


@pytest.fixture
def saved(tmp_path):
    """Save a protocol's text, and give its path."""
    numbers = itertools.count()

    def save(text):
        path = tmp_path / f"protocol-{next(numbers)}.yaml"
        path.write_text(text, encoding="utf-8")
        return path

    return save
