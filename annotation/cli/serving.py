"""`serve` and `demo` only get things ready. The listener carries out the plan that they return."""

from argparse import Namespace

from django.contrib.auth.models import User

from annotation.cli import server
from annotation.cli.listener import Plan
from annotation.datasets.demo import open_demo_studies
from annotation.site.accounts import sign_in_link
from annotation.site.address import address


def serve(arguments: Namespace) -> Plan:
    def greeting() -> str:
        first_use = not User.objects.exclude(last_login=None).exists()
        how = (
            f"Researcher sign-in (works once): {sign_in_link()}"
            if first_use
            else "`evenfield login` prints a sign-in link."
        )
        return f"Evenfield is running at {address()}/\n{how}"

    return server.prepare(arguments.host, arguments.port, greeting)


def demo(arguments: Namespace) -> Plan:
    def greeting() -> str:
        links = [f"Rater link, {study.dataset.kind.title}: {study.link}" for study in open_demo_studies()]
        return "\n".join(
            [
                "Evenfield is running. Press Ctrl+C to stop.",
                *links,
                f"Researcher sign-in (works once): {sign_in_link()}",
            ]
        )

    return server.prepare("127.0.0.1", arguments.port, greeting)


def login(arguments: Namespace) -> None:
    print(sign_in_link(arguments.username))
