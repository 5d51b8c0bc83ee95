import re

import pytest
from reference_tables import PAGES, ROOT, refreshed

SITE = """gpol 1
cluster "c" { default_partition = "p" }
node "n" { count = 1, cores = 4, memory = 4 GB }
partition "p" { nodes = ["n"] }
"""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_tables_are_current(page):
    text = page.read_text()
    assert "<!-- generated: " in text
    assert text == refreshed(text), "run python3 tests/manual/reference_tables.py"


def test_every_name_has_the_type_that_the_manual_gives(gpolc):
    manual = (ROOT / "docs/language.md").read_text()
    section = manual.split("\n## What an expression can read")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `([\w.]+)` \| `(.+?)` \|", section, re.M)
    assert len(rows) > 100
    lines = []
    for number, (name, kind) in enumerate(rows):
        plain = kind.rstrip("?")
        if plain == "map":
            condition = f'given({name}["x"])'
        else:
            declared = "int" if plain == "number" else plain.replace("memory/", "MB/")
            lines.append(f"fn takes_{number}(x: {declared}) -> bool = true")
            condition = f"takes_{number}({name})"
            if name == "gpu.fraction":
                condition = f"{name} < 1 / 2"
        guard = f"given({name}) and " if kind.endswith("?") else ""
        lines.append(f'rule r{number} {{\n require {guard}{condition}\n message "m"\n}}')
    result = gpolc("eval", "-", "--engine", "interp", "--", "-n1", input=SITE + "\n".join(lines))
    assert result.returncode == 1, result.stderr


def test_every_recipe_is_a_policy_with_tests():
    recipes = (ROOT / "docs/cookbook.md").read_text().split("\n### ")[1:]
    assert recipes
    for recipe in recipes:
        assert re.search(r"```gpol\ngpol 1\n.*\ntest .*```", recipe, re.S), recipe.split("\n")[0]
