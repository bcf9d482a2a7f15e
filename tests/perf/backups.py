"""A million votes, moved from SQLite to PostgreSQL and back."""

from tests.perf.measuring import installation, row, timed_command
from tests.perf.ratings import million_votes
from tests.support.postgres import Postgres


def measure():
    with Postgres() as cluster, installation() as first, installation(cluster) as second, installation() as third:
        million_votes().to_csv(votes := first.home / "votes.csv", index=False)
        first.run("import", "votes", votes)
        for site, command, database in (
            (first, "backup", "SQLite"),
            (second, "restore", "PostgreSQL"),
            (second, "backup", "PostgreSQL"),
            (third, "restore", "SQLite"),
        ):
            run = timed_command(site, command, first.home / "votes.backup")
            row(f"`{command}` of a million votes, {database}", f"{run.seconds:.0f} s, {run.megabytes:.0f} MB")
        assert third.rows("report", "votes") == first.rows("report", "votes")
