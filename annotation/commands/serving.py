from argparse import Namespace

from django.contrib.auth.models import User

from annotation.accounts import sign_in_link
from annotation.demo import open_demo_studies
from annotation.site import server
from annotation.site.address import address


def serve(arguments: Namespace) -> None:
    def greeting() -> str:
        first_use = not User.objects.exclude(last_login=None).exists()
        how = (
            f"Researcher sign-in (works once): {sign_in_link()}"
            if first_use
            else "`evenfield login` prints a sign-in link."
        )
        return f"Evenfield is running at {address()}/\n{how}"

    server.serve(arguments.host, arguments.port, greeting)


def demo(arguments: Namespace) -> None:
    def greeting() -> str:
        links = [f"Rater link, {study.dataset.kind.title}: {study.link}" for study in open_demo_studies()]
        return "\n".join(
            [
                "Evenfield is running. Press Ctrl+C to stop.",
                *links,
                f"Researcher sign-in (works once): {sign_in_link()}",
            ]
        )

    server.serve("127.0.0.1", arguments.port, greeting)


def login(arguments: Namespace) -> None:
    print(sign_in_link(arguments.username))
