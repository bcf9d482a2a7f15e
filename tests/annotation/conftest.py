import pytest

from tests.support.datasets import load, open_study, write_puzzles


@pytest.fixture
def puzzle_study(db, tmp_path):
    def make(tasks=6, tests=2, **fields):
        load("d", write_puzzles(tmp_path / "p", tasks, tests, checks=4))
        return open_study("d", **{"checks": 0} | fields)

    return make
