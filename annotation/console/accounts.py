from django import forms
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from rest_framework.authtoken.models import Token

from annotation.site.accounts import SignInTokens, sign_in_link


@login_not_required
def sign_in_by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(id=user_id, is_active=True).first()
    if user and SignInTokens().check_token(user, token):
        auth.login(request, user)
        request.session["by_link"] = True  # the way back in for someone who forgot their password
    elif not request.user.is_authenticated:
        messages.error(request, "That link has been used or has expired.")
    return redirect("home")


class ColleagueForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": "They will see every dataset and study."}


def account(request: HttpRequest) -> HttpResponse:
    user = get_object_or_404(User, id=request.user.pk)
    action = request.POST.get("action")
    knows_old = user.has_usable_password() and not request.session.get("by_link")
    password_form = PasswordChangeForm if knows_old else SetPasswordForm
    password = password_form(user, request.POST if action == "password" else None)
    password.fields["new_password1"].help_text = "At least 10 characters, and not a common one."
    password.fields["new_password2"].help_text = ""
    colleague = ColleagueForm(request.POST if action == "add" else None)
    context: dict[str, object] = {"password": password, "colleague": colleague}
    if password.is_valid():
        auth.update_session_auth_hash(request, password.save())
        request.session.pop("by_link", None)
        messages.success(request, "Your password is set.")
        return redirect("account")
    if colleague.is_valid():
        context["link"] = sign_in_link(colleague.cleaned_data["username"])
    elif action == "token":
        Token.objects.filter(user=user).delete()
        context["token"] = Token.objects.create(user=user).key
    elif action == "remove":
        User.objects.filter(username=request.POST.get("username")).exclude(id=user.id).delete()
    return render(request, "console/account.html", context | {"colleagues": User.objects.order_by("username")})
