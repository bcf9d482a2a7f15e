from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse

from annotation.studies.models import Study


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        Study.objects.exists()
    except Error:
        return HttpResponse("the database does not answer\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")
