"""A scripted rater who uses the plain forms, through Django's test client or over HTTP."""

import html
import re
from urllib.parse import urlsplit

import httpx
from django.test import Client


class ScriptedRater:
    def __init__(self, link, over_http=False, htmx=False):
        self.over_http, self.headers = over_http, {"HX-Request": "true"} if htmx else {}
        self.link = link if over_http else urlsplit(link)._replace(scheme="", netloc="").geturl()
        self.client = httpx.Client(follow_redirects=True, timeout=60, verify=False) if over_http else Client()
        self.reload()

    def _keep(self, response):
        self.response, self.status, self.page = response, response.status_code, response.text
        return self

    def reload(self):
        return self._keep(self.client.get(self.link))

    def post(self, **fields):
        fields = {"step": self.find('name="step" value="(.*?)"') or ""} | fields
        follow = {} if self.over_http else {"follow": True}
        return self._keep(self.client.post(self.link, data=fields, headers=self.headers, **follow))

    def find(self, pattern):
        found = re.search(pattern, self.page, re.DOTALL)
        return found and html.unescape(found[1])

    def start(self):
        """Through consent and instructions, unless the study is full."""
        for fields in ({"consent": "yes"}, {}):
            if self.at_work:
                self.post(**fields)
        return self

    @property
    def at_work(self):
        return 'name="step"' in self.page

    @property
    def heading(self):
        return self.find("<h1.*?>(.*?)</h1>")

    @property
    def notice(self):
        return self.find('<p class="notice[^>]*role="alert">(.*?)</p>')

    @property
    def code(self):
        return self.find('id="code".*?>(.*?)<')


def prolific_link(link, person, submission=None, study="5" * 24):
    """The study URL with its placeholders filled in, as Prolific does."""
    ids = {"PROLIFIC_PID": f"{person:024x}", "STUDY_ID": study, "SESSION_ID": f"b{submission or person:023x}"}
    return re.sub(r"\{\{%(\w+)%\}\}", lambda found: ids[found[1]], link)
