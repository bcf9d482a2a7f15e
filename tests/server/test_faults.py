"""After each fault, every rater carries on. `Load` then checks that no answer or slot was lost or doubled."""

import random
import subprocess
import time
from contextlib import suppress

import pytest

from tests.support.faults import Load, no_room_on_disk
from tests.support.installation import Installation
from tests.support.postgres import Postgres


@pytest.fixture
def own_postgres(postgres, site):
    with Postgres() as cluster:
        site.env["DATABASE_URL"] = cluster.new_database()
        yield cluster


def loaded(site):
    load = Load(site, site.home.parent)
    site.serve()
    return load


def test_twenty_sigkills(either_site):
    chance = random.Random(1)
    with loaded(either_site) as load:
        for _ in range(20):
            time.sleep(chance.uniform(0, 0.05))
            either_site.kill()
            either_site.serve()
            load.carry_on()
    assert load.refused >= 20


def test_replies_that_never_arrive(either_site):
    with loaded(either_site) as load:
        load.lose_replies = True
        load.feel_it()
        load.carry_on()


def test_postgresql_restarts_and_crashes(site, own_postgres):
    with loaded(site) as load:
        for mode in ("fast", "immediate"):
            own_postgres.control("stop", f"--mode={mode}")
            load.feel_it()
            own_postgres.control("start")
            load.carry_on()


def test_a_full_disk_under_sqlite(site):
    with loaded(site) as load:
        with no_room_on_disk(site.servers[0].pid):
            load.feel_it()
        load.carry_on()


def test_a_full_disk_under_postgresql(site, own_postgres):
    with loaded(site) as load:
        with no_room_on_disk(own_postgres.pid):
            load.feel_it()
        with suppress(subprocess.CalledProcessError):  # it shuts itself down when it cannot write its log
            own_postgres.control("stop", "--mode=immediate")
        own_postgres.control("start")
        load.carry_on()


def test_raters_move_between_two_servers_and_one_dies(site, postgres, tmp_path):
    site.env["DATABASE_URL"] = postgres.new_database()
    with Installation(tmp_path / "second") as second, loaded(site) as load:
        second.env["DATABASE_URL"] = site.env["DATABASE_URL"]
        second.serve()
        load.links.append(load.link.replace(site.url, second.url))
        load.carry_on()
        assert not load.refused
        site.kill()
        load.feel_it()
        load.carry_on()
