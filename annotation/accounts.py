"""Researchers' accounts. None starts with a password: the first sign-in is by a link from the command line."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse

from annotation.site.address import address


class SignInTokens(PasswordResetTokenGenerator):
    key_salt = "evenfield.sign-in"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        # Signing in changes `last_login`, which uses the link up. Django's own hash drops the microseconds.
        return f"{user.pk}{user.password}{user.last_login}{timestamp}"


def sign_in_link(username: str = "researcher") -> str:
    user = User.objects.filter(username=username).first() or User.objects.create_user(username)
    return address() + reverse("sign-in-link", args=[user.id, SignInTokens().make_token(user)])
