from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse

from benchmarks.store.db import query


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        query("SELECT 1 FROM annotation_study LIMIT 1")
    except Error:
        return HttpResponse("the database does not answer\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")
