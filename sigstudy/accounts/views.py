from axes.utils import reset as lift_lockout
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordResetConfirmView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse, reverse_lazy
from django.utils.crypto import constant_time_compare

from sigstudy.accounts.access import site_admin_view
from sigstudy.accounts.forms import UserForm
from sigstudy.accounts.links import first_administrator, setup_token
from sigstudy.accounts.users import give_password_link, log_password_chosen, remove_user, save_user
from sigstudy.middleware import error_page
from sigstudy.pages import form_page, paginate, posted, search
from sigstudy.studies.access import current_user
from sigstudy.studies.submits import is_back


@login_not_required
@transaction.atomic
def setup(request: HttpRequest, token: str) -> HttpResponse:
    first, is_right = first_administrator(), constant_time_compare(token, setup_token())
    if first and is_right and request.method == "POST" and is_back(request, first):
        return redirect("studies:list")
    if first or not is_right:
        return error_page(
            404, "This link is no longer valid", "It works once, to create the first administrator."
        )
    form: UserCreationForm[User] = UserCreationForm(
        posted(request), instance=User(is_superuser=True, is_staff=True)
    )
    if form.is_valid():
        login(request, form.save(), settings.PASSWORD_BACKEND)
        return redirect("studies:list")
    text = "This account manages users and sees every study."
    return form_page(request, form, "Create the administrator", text=text, submit="Create account")


class ChoosePassword(PasswordResetConfirmView):
    template_name = "accounts/choose_password.html"
    success_url = reverse_lazy("studies:list")
    post_reset_login = True
    post_reset_login_backend = settings.PASSWORD_BACKEND

    @transaction.atomic
    def form_valid(self, form: "SetPasswordForm[User]") -> HttpResponse:
        log_password_chosen(form.user)
        return super().form_valid(form)


@site_admin_view
def user_list(request: HttpRequest) -> HttpResponse:
    users = User.objects.prefetch_related("memberships__study").order_by("username")
    return render(
        request, "accounts/users.html", {"page": paginate(request, search(request, users, "username"))}
    )


@site_admin_view
def edit_user(request: HttpRequest, user_id: int | None = None) -> HttpResponse:
    user = get_object_or_404(User, pk=user_id) if user_id else User()
    title = f"Edit user {user}" if user_id else "New user"
    form = UserForm(posted(request), instance=user)
    if user == request.user:  # so that there is always an administrator
        form.fields["is_active"].disabled = form.fields["is_superuser"].disabled = True
    if form.is_valid():
        save_user(form, current_user(request))
        return redirect("accounts:users") if user_id else redirect("accounts:password_link", user.pk)
    return form_page(request, form, title, back=reverse("accounts:users"))


@site_admin_view
def password_link(request: HttpRequest, user_id: int) -> HttpResponse:
    user = get_object_or_404(User, pk=user_id)
    if request.method == "POST":
        lift_lockout(username=user.username)
    link = request.build_absolute_uri(give_password_link(user, current_user(request)))
    return render(request, "accounts/password_link.html", {"account": user, "link": link})


@site_admin_view
def remove(request: HttpRequest, user_id: int) -> HttpResponse:
    user = get_object_or_404(User.objects.exclude(pk=current_user(request).pk), pk=user_id)
    form, back = forms.Form(posted(request)), reverse("accounts:users")
    if form.is_valid():
        remove_user(user, current_user(request))
        messages.success(request, f"{user} was removed.")
        return redirect(back)
    text = "What they uploaded stays, and so do their entries in the audit logs."
    return form_page(request, form, f"Remove user {user}", text=text, back=back, submit="Remove", danger=True)
