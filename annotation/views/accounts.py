from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.accounts import SignInTokens


@login_not_required
def sign_in_by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(id=user_id, is_active=True).first()
    if user and SignInTokens().check_token(user, token):
        auth.login(request, user)
    elif not request.user.is_authenticated:
        messages.error(request, "That link has been used or has expired.")
    return redirect("home")
