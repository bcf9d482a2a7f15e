import pytest

from tests.support.datasets import load, write_table


@pytest.fixture
def sums(db, tmp_path):
    """Makes a dataset, `d`, of this many questions. The answer to each is 4."""

    def make(count, text="What is 2 plus 2?"):
        rows = [{"id": f"q{n}", "question": f"Q{n}. {text}", "answer": "4"} for n in range(count)]
        load("d", write_table(tmp_path / "sums.csv", rows))

    return make
