import io

import pandas as pd
import pytest
from django.test import Client
from drf_spectacular.validation import validate_schema

from tests.support.raters import ScriptedRater


@pytest.fixture
def api(researcher):
    token = researcher.post("/account/", {"action": "token"}).context["token"]
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Token {token}"})


def send(api, url, **body):
    return api.post(url, body, content_type="application/json")


def test_from_an_upload_to_a_report_in_pandas(api):
    file = io.BytesIO(b"id,claim\na,One.\nb,Two.\n")
    file.name = "claims.csv"
    job = api.post("/api/imports/", {"dataset": "my set", "files": [file]}).json()
    assert api.get(f"/api/jobs/{job['id']}/").json()["state"] == "done"
    rows = [{"item": "a", "answer": "supported"}, {"item": "b", "answer": "refuted"}]
    assert "2 answers" in send(api, "/api/imports/", dataset="my set", rows=rows, model="judge").json()["result"]
    assert "Did you mean" in send(api, "/api/studies/", name="s", dataset="my set", practise=False).json()["detail"]
    study = send(api, "/api/studies/", name="s", dataset="my set", practice=False).json()
    ScriptedRater(study["link"]).start().post(answer="supported").post(answer="supported")
    assert (
        api.patch(f"/api/studies/{study['id']}/", {"state": "closed"}, "application/json").json()["state"] == "closed"
    )
    report = pd.DataFrame(api.get("/api/datasets/my set/report/").json())
    assert report.query("metric == 'accuracy'").value.tolist() == [0.5]
    assert len(pd.read_csv(io.BytesIO(api.get("/api/datasets/my set/export/csv/").getvalue()))) == 4


@pytest.mark.parametrize("count", [1, 100, 101])
def test_paging_gives_every_item_once_and_no_solution(api, count):
    assert api.get("/api/datasets/").json() == {"next": None, "previous": None, "results": []}
    send(api, "/api/imports/", dataset="d", rows=[{"id": n, "claim": "C"} for n in range(count)])
    url, found = "/api/datasets/d/items/?ordering=solution&solution__contains=x", []
    while url:
        page = api.get(url).json()
        url, found = page["next"], found + page["results"]
    assert [item["key"] for item in found] == sorted(map(str, range(count))) and "solution" not in found[0]


def test_the_schema_is_valid_and_a_new_token_ends_the_old(api, researcher):
    schema = api.get("/api/schema/").json()
    validate_schema(schema)
    assert {"/api/imports/", "/api/studies/{id}/", "/api/datasets/{name}/report/"} <= schema["paths"].keys()
    researcher.post("/account/", {"action": "token"})
    assert api.get("/api/datasets/").status_code == 401


def test_an_import_keeps_its_credit_and_licence(researcher):
    about = {"credit": "Ada", "licence": "MIT"}
    rows = [{"id": "1", "question": "Why?", "answer": "So"}]
    researcher.post("/api/imports/", {"dataset": "q", "rows": rows} | about, "application/json")
    assert about.items() <= researcher.get("/api/datasets/q/").json().items()
