from collections.abc import Callable
from concurrent.futures import BrokenExecutor

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from annotation.jobs.offload import DIED
from benchmarks import limits
from benchmarks.errors import UserError

View = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def protect(view: View) -> View:
    """No page loads anything from elsewhere, and none is kept by a cache or shown stale by the back button."""

    def protected(request: HttpRequest) -> HttpResponse:
        most = limits.FILE_BYTES if request.path.endswith(("/upload/", "/imports/")) else limits.FORM_BYTES
        length = request.META.get("CONTENT_LENGTH") or "0"
        if not length.isdecimal() or int(length) > most:
            return HttpResponse(f"This request may hold {most // limits.MB:,} MB.\n", "text/plain", status=413)
        if "\0" in request.path:
            return HttpResponse(status=400)
        response = view(request)
        response["Content-Security-Policy"] = POLICY
        response.setdefault("Cache-Control", "no-store")
        return response

    return protected


class ShowUserErrors(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, UserError):
            text = str(error)
            status = 400
        elif isinstance(error, BrokenExecutor):
            text = DIED
            status = 503
        else:
            return None
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": text}, status=status)
        is_poll = request.method == "GET" and "HX-Request" in request.headers  # htmx shows only a success
        return render(request, "console/error.html", {"error": text}, status=200 if is_poll else status)
