"""Researchers' accounts. None starts with a password: the first sign-in is by a link from the command line."""

import math
import time
from typing import Any

from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.urls import reverse

from annotation.site.address import address
from annotation.site.models import FailedSignIn
from benchmarks.errors import counted

FREE_TRIES = 4
MOST_FAILURES_A_MINUTE = 30
LONGEST_WAIT_SECONDS = 900
DAY = 24 * 3600


class SignInTokens(PasswordResetTokenGenerator):
    key_salt = "evenfield.sign-in"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        # Signing in changes `last_login`, which uses the link up. Django's own hash drops the microseconds.
        return f"{user.pk}{user.password}{user.last_login}{timestamp}"


def sign_in_link(username: str = "researcher") -> str:
    user = User.objects.filter(username=username).first() or User.objects.create_user(username)
    return address() + reverse("sign-in-link", args=[user.id, SignInTokens().make_token(user)])


def seconds_to_wait(username: str) -> int:
    """Doubles with each recent failure. Never by address: a whole campus may share one."""
    now = time.time()
    if FailedSignIn.objects.filter(time__gt=now - 60).count() >= MOST_FAILURES_A_MINUTE:
        return 60  # checking passwords is costly, and raters need the processor
    times = list(FailedSignIn.objects.filter(username=username, time__gt=now - DAY).values_list("time", flat=True))
    if len(times) < FREE_TRIES:
        return 0
    wait = min(2 ** (len(times) - FREE_TRIES + 1), LONGEST_WAIT_SECONDS)
    return max(math.ceil(max(times) + wait - now), 0)


class SlowedSignIn(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username", "")
        wait = seconds_to_wait(username)
        if wait:
            raise ValidationError(f"Too many failed sign-ins. Try again in {counted(wait, 'second')}.")
        # Counted before the password is checked, so that tries made at once are all counted.
        FailedSignIn.objects.create(username=username, time=time.time())
        cleaned = super().clean()
        if self.get_user():
            FailedSignIn.objects.filter(Q(username=username) | Q(time__lt=time.time() - DAY)).delete()
        return cleaned
