"""A signed-in researcher who times pages."""

import html
import re
import time

import httpx


def sign_in(site):
    client = httpx.Client(base_url=site.url, timeout=600, follow_redirects=True)
    client.get(site.run("login").strip()).raise_for_status()
    return client


def seconds_for(client, path):
    """Until the first reply, and until the page is whole. One that is still working is asked for again."""
    start = time.perf_counter()
    reply = client.get(path).raise_for_status()
    first = time.perf_counter() - start
    while again := re.search(r'hx-get="(.*?)"\s+hx-trigger="load', reply.text):
        time.sleep(0.5)
        reply = client.get(path.partition("?")[0] + html.unescape(again[1])).raise_for_status()
    return first, time.perf_counter() - start


def pages(client, dataset, study_id, participant_id):
    item = re.search(r"/items/(\d+)/", client.get(f"/datasets/{dataset}/items/").text)[1]
    return {
        "home": "/",
        "items": f"/datasets/{dataset}/items/",
        "last page of items": f"/datasets/{dataset}/items/?page=999999",
        "item search": f"/datasets/{dataset}/items/?q=c1234",
        "item": f"/items/{item}/",
        "new study": f"/datasets/{dataset}/new-study/",
        "run a model": f"/datasets/{dataset}/run/",
        "live study": f"/studies/{study_id}/",
        "edit study": f"/studies/{study_id}/edit/",
        "participant": f"/participants/{participant_id}/",
        "pay": f"/studies/{study_id}/pay/?purpose=solved&rate=0.1",
        "disagreements": f"/datasets/{dataset}/disagreements/",
        "report": f"/datasets/{dataset}/",
        "overview": "/overview/",
        "planner": "/planner/",
        "API datasets": "/api/datasets/",
        "API items": f"/api/datasets/{dataset}/items/",
        "API studies": "/api/studies/",
    }
