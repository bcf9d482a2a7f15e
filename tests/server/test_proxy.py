"""The nginx configuration in docs/hosting.md, as written but for its addresses and paths."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from benchmarks import limits
from tests.support.datasets import solve, write_puzzles
from tests.support.installation import Installation
from tests.support.postgres import free_port
from tests.support.raters import ScriptedRater

PAGE = (Path(__file__).parents[2] / "docs/hosting.md").read_text()
ONE_SERVER, UPSTREAMS, RATERS_LOCATION = re.findall(r"```nginx\n(.*?)```", PAGE, re.DOTALL)
NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
needs_nginx = pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="nginx or openssl is not installed")


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(config, folder, first, second=None):
    """Yields the address for plain HTTP. The installation's EVENFIELD_URL is the one for HTTPS."""
    plain, secure = free_port(), free_port()
    first.env["EVENFIELD_URL"] = f"https://127.0.0.1:{secure}"
    for theirs, ours in {
        "127.0.0.1:8000": f"127.0.0.1:{first.port}",
        "10.0.0.1:8000": f"127.0.0.1:{first.port}",
        "10.0.0.2:8000": f"127.0.0.1:{(second or first).port}",
        "listen 80": f"listen 127.0.0.1:{plain}",
        "listen 443": f"listen 127.0.0.1:{secure}",
        "/etc/letsencrypt/live/study.example.org": str(folder),
        "https://study.example.org": first.env["EVENFIELD_URL"],
        "study.example.org": "127.0.0.1",
    }.items():
        config = config.replace(theirs, ours)
    scratch = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {scratch} {config} }}"
    )
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            until(lambda: process.poll() is not None or listening(secure))
            assert process.poll() is None, "nginx refused the configuration"
            yield f"http://127.0.0.1:{plain}"
        finally:
            process.kill()


def signed_in(site, link):
    url = site.env["EVENFIELD_URL"]
    client = httpx.Client(base_url=url, headers={"Origin": url}, follow_redirects=True, verify=False, timeout=120)
    client.get(link)
    client.get("/upload/")
    client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
    return client


def upload_and_import(researcher):
    """A file that is too large for any page but an upload's."""
    rows = "".join(f"{n},{n} {'why ' * 8000},yes\n" for n in range(100))
    assert len(rows) > limits.FORM_BYTES
    answers = "model,item,answer\n" + "".join(f"parrot,{n},yes\n" for n in range(100))
    files = [("files", ("q.csv", "id,question,answer\n" + rows)), ("files", ("a.csv", answers))]
    review = researcher.post("/upload/", files=files).raise_for_status()
    job = researcher.post(review.url, data={"dataset": "q", "import": ""}).raise_for_status()
    until(lambda: "/datasets/q/" in researcher.get(job.url).text)
    until(lambda: "parrot" in researcher.get("/datasets/q/").text)


def finish(link):
    rater = ScriptedRater(link, over_http=True).start()
    while rater.at_work:
        assert solve(rater).status == 200
    return rater


@needs_nginx
def test_a_rater_and_a_researcher_work_through_nginx(site, tmp_path):
    with nginx(ONE_SERVER, tmp_path, site) as plain:
        site.run("import", "d", write_puzzles(tmp_path / "p", 3, 1))
        link = site.study(name="pilot", dataset="d", practice=False, checks=0)
        researcher = signed_in(site, site.serve().split()[-1])
        rater = finish(link)
        assert link.startswith("https:") and rater.code
        assert {cookie.secure for client in (rater.client, researcher) for cookie in client.cookies.jar} == {True}
        assert researcher.get(rater.find('rel="stylesheet" href="(.*?)"')).status_code == 200
        assert "pilot" in researcher.get("/datasets/d/report.csv").text
        upload_and_import(researcher)
        assert researcher.post("/account/", content=bytes(limits.FORM_BYTES + 1)).status_code == 413
        assert researcher.get(f"{plain}/health").text == httpx.get(f"{site.url}/health").text == "ok\n"


@needs_nginx
def test_two_servers_share_one_database(site, postgres, tmp_path):
    site.env |= {"DATABASE_URL": postgres.new_database(), "EVENFIELD_SECRET_KEY": "shared" * 10}
    config = ONE_SERVER.replace("http://127.0.0.1:8000", "http://researchers")
    config = UPSTREAMS + config.replace("    location ~", RATERS_LOCATION + "    location ~")
    with Installation(tmp_path / "second") as second, nginx(config, tmp_path, site, second):
        second.env = site.env | {"EVENFIELD_HOME": str(second.home)}
        site.run("import", "d", write_puzzles(tmp_path / "p", 3, 1))
        link = site.study(name="pilot", dataset="d", practice=False, checks=0)
        site.serve()
        researcher = signed_in(site, second.serve().split()[-1])
        assert finish(link).code
        upload_and_import(researcher)
        site.kill()
        assert finish(link).code
        assert researcher.get("/account/").url.path == "/account/", "still signed in"


def test_the_proxy_lets_through_what_evenfield_accepts():
    sizes = {int(size) * limits.MB for size in re.findall(r"client_max_body_size (\d+)m", PAGE)}
    assert sizes == {limits.FORM_BYTES, limits.FILE_BYTES}


def test_the_deployment_checks_are_clean_with_an_https_address(site):
    site.env["EVENFIELD_URL"] = "https://study.example.org"
    assert "no issues (0 silenced)" in site.run("check", "--deploy", "--fail-level", "WARNING")
