import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from benchmarks.errors import UserError
from benchmarks.importing.catalogue import catalogue, get
from benchmarks.store.models import Dataset
from tests.support.postgres import free_port

pytestmark = pytest.mark.django_db


@pytest.fixture
def mirror(tmp_path, data, monkeypatch):
    """Serves a catalogue entry on loopback, laid out as its host does."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "www"))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setenv("EVENFIELD_MIRROR", f"http://127.0.0.1:{server.server_port}")

    def publish(name, change=lambda top: None):
        entry, top = catalogue()[name], tmp_path / "tree/top"
        shutil.copytree(
            data / name, top / ("data" if name.startswith("arc-agi") else ""), copy_function=shutil.copyfile
        )
        for folder, _, _ in os.walk(top):
            Path(folder).chmod(0o755)
        change(top)
        shutil.make_archive(tmp_path / "www" / entry.repository / "archive" / entry.commit, "zip", top.parent)

    yield publish
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("name", catalogue())
def test_every_entry_downloads_and_imports(mirror, name):
    mirror(name)
    assert get(name).items["scored"] > 20
    assert Dataset.objects.get(name=name).credit == catalogue()[name].credit


def test_changed_files_are_refused(mirror):
    mirror("conceptarc", lambda top: (top / "corpus/Copy/Copy1.json").write_text("{}"))
    with pytest.raises(UserError, match="not those of the pinned commit"):
        get("conceptarc")
    assert not Dataset.objects.exists()


def test_offline_it_says_what_to_do(monkeypatch):
    monkeypatch.setenv("EVENFIELD_MIRROR", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(
        UserError, match=r"(?s)b22ef52\w+\.zip.*evenfield import conceptarc ConceptARC-b22ef52\w+/corpus"
    ):
        get("conceptarc")
