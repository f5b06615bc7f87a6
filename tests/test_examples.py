"""Each short example runs as a program, and prints what it should."""

import re
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"
PRINTS = {
    "changes.py": "new: [1 2 3] altered: [] lost: []\nnew: [] altered: [50] lost: [2]\n",
    "conditions.py": "litres: [5.0, 0.0, 5.0]\n",
    "families.py": "barrel at [3.0, 9.0, 1.0]\n3 entities left\n",
    "profiling.py": (
        " 1 move (compiled)\n     reads   Gravity\n     writes  Position, Velocity\n"
        " 2 propagate (compiled)\n     writes  Position, Rotation\n"
        "move: 50 runs, N microseconds each\npropagate: 50 runs, N microseconds each\n"
    ),
    "queries.py": "health: [10.0, 6.0, 9.0]\n",
    "rollback.py": "predicted x = 8.0\ncorrected x = -8.0\n",
    "saving.py": "points: [4.0, 7.0] lives: [3, 3]\n",
}


@pytest.mark.parametrize("name", PRINTS)
def test_an_example_prints_what_it_should(name, capsys):
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    assert re.sub(r"\d+ micro", "N micro", capsys.readouterr().out) == PRINTS[name]
