"""oTree and Potato, each asking one radio question about one claim, on loopback."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import psycopg

from tests.perf.crowd import Visitor
from tests.perf.measuring import peer, scratch
from tests.perf.workloads import sentence
from tests.support.datasets import write_lines
from tests.support.postgres import free_port

OTREE_FILES = {
    "settings.py": """
SESSION_CONFIGS = [dict(name="claims", app_sequence=["claims"], num_demo_participants=1)]
SESSION_CONFIG_DEFAULTS = dict(real_world_currency_per_point=1, participation_fee=0)
LANGUAGE_CODE, SECRET_KEY, ADMIN_USERNAME = "en", "measuring", "admin"
""",
    "claims/__init__.py": """
from otree.api import *
class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "claims", None, 100
class Subsession(BaseSubsession): pass
class Group(BaseGroup): pass
class Player(BasePlayer):
    entailed = models.StringField(choices=["yes", "no"], widget=widgets.RadioSelect)
class Claim(Page):
    form_model, form_fields = "player", ["entailed"]
page_sequence = [Claim]
""",
    "claims/Claim.html": "{{ block content }}<p>" + sentence() + "</p>{{ formfields }}{{ next_button }}{{ endblock }}",
    "_static/empty": "",
}
POTATO_CONFIG = {
    "annotation_task_name": "claims",
    "task_dir": ".",
    "host": "127.0.0.1",
    "output_annotation_dir": "out",
    "data_files": ["items.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "text"},
    "user_config": {"allow_all_users": True, "users": []},
    "secret_key": "only-for-measuring-on-this-machine",
    "persist_sessions": True,
    "num_annotators_per_item": 3,
    "assignment_strategy": "fixed_order",
    "max_annotations_per_user": 100,
    "annotation_schemes": [
        {"annotation_type": "radio", "name": "entail", "description": "Entailed?", "labels": ["yes", "no"]}
    ],
}


@contextmanager
def _serving(command, folder, url, **env):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    env = {name: value for name, value in os.environ.items() if name != "SENTRY_DSN"} | env
    env["PATH"] = f"{command[0].parent}{os.pathsep}{env['PATH']}"
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **quiet) as server:
        try:
            while not _answers(url):
                assert server.poll() is None, f"{command[0]} ended"
                time.sleep(0.05)
            yield server.pid
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, timeout=600)


class OTreeRater(Visitor):
    async def start(self):
        await self.send("GET", self.url)

    async def answer(self):
        before = self.at
        await self.send("POST", self.at, data={"entailed": "yes"})
        assert self.at != before


@contextmanager
def otree(postgres, raters=8):
    """Yields what makes a rater, and the server's process."""
    port, database = free_port(), postgres.new_database()
    url, command = f"http://127.0.0.1:{port}", [peer("otree") / "otree", "prodserver1of2", f"127.0.0.1:{port}"]
    with scratch() as folder:
        for name, text in OTREE_FILES.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        with _serving(command, folder, url, OTREE_PRODUCTION="1", DATABASE_URL=database) as pid:
            session = {"session_config_name": "claims", "num_participants": raters}
            httpx.post(f"{url}/api/sessions", json=session, timeout=600).raise_for_status()
            with psycopg.connect(database) as connection:
                codes = [code for (code,) in connection.execute("SELECT code FROM otree_participant")]
            yield lambda: OTreeRater(f"{url}/InitializeParticipant/{codes.pop()}"), pid


class PotatoRater(Visitor):
    """It sends only the requests without which no answer is stored."""

    async def start(self):
        account = {"email": f"rater{os.urandom(6).hex()}", "pass": "measuring", "action": "signup"}
        await self.send("POST", f"{self.url}/register", data=account)
        await self.send("GET", f"{self.url}/annotate")

    async def answer(self):
        item = {"instance_id": self.item}
        await self.send("POST", f"{self.url}/updateinstance", json=item | {"annotations": {"entail:yes": "yes"}})
        onward = {"json": item | {"action": "next_instance"}, "headers": {"X-Potato-Navigation": "1"}}
        await self.send("POST", f"{self.url}/annotate", **onward)
        await self.send("GET", f"{self.url}/annotate")
        assert 'id="instance_id"' not in self.page or self.item != item["instance_id"]

    @property
    def item(self):
        return self.find(r'id="instance_id"[^>]*value="(.*?)"')


def potato_folder(folder, items):
    write_lines(folder / "items.jsonl", ({"id": f"c{n}", "text": sentence(34)} for n in range(items)))
    (folder / "config.yaml").write_text(json.dumps(POTATO_CONFIG))
    return folder


@contextmanager
def potato(folder):
    """Yields what makes a rater, and the server's process, once the items are loaded."""
    address = f"127.0.0.1:{free_port()}"
    options = ["-w1", "-k", "gthread", "--threads", "8", "--timeout", "600", "--bind", address]
    command = [peer("potato") / "gunicorn", *options, "potato.flask_server:create_app('config.yaml')"]
    with _serving(command, folder, f"http://{address}/") as pid:
        yield lambda: PotatoRater(f"http://{address}"), pid
