"""The direction of includes inside runtime/, which is one CMake target."""

import re

import pytest


@pytest.mark.parametrize("folder, forbidden", [
    ("request", "readers|engine|api|hosts"),
    ("readers", "engine|api|hosts"),
    ("engine", "readers|api|hosts"),
])
def test_includes_run_one_way(root, folder, forbidden):
    sources = list((root / "runtime" / folder).rglob("*.[ch]pp"))
    assert sources
    pattern = re.compile(rf'^#include "(?:\.\./|(?:{forbidden})/).*', re.M)
    found = [(path.name, line) for path in sources for line in pattern.findall(path.read_text())]
    assert found == []
