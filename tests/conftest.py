import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.installation import Installation
from tests.support.postgres import Postgres, postgres_bin

# A shell's background job ignores Ctrl+C, and the commands that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("EVENFIELD_TEST_DATA", "/nonexistent"))
    if not folder.is_dir():
        pytest.skip("EVENFIELD_TEST_DATA does not name the folder of public test files")
    return folder.resolve()


@pytest.fixture(scope="session")
def postgres():
    if not postgres_bin():
        pytest.skip("PostgreSQL's initdb is not installed")
    with Postgres() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("migrated"))
    installation.run("get")
    return installation.home


@pytest.fixture
def site(tmp_path, migrated_home):
    """An empty installation on SQLite, used through its real command and server."""
    shutil.copytree(migrated_home, tmp_path / "home")
    with Installation(tmp_path / "home") as installation:
        yield installation


@pytest.fixture(params=["sqlite", "postgresql"])
def either_site(request, site):
    if request.param == "postgresql":
        site.env["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    return site


@pytest.fixture
def researcher(db, django_user_model):
    from django.test import Client

    client = Client()
    client.force_login(django_user_model.objects.create_user("ada"))
    return client


@pytest.fixture(autouse=True)
def forget_reports():
    """A rolled-back test database hands out the same ids again."""
    from annotation.studies import kept

    kept._kept.clear()
