from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from sigstudy.middleware import error_page
from sigstudy.pages import form_page, posted
from sigstudy.studies import members
from sigstudy.studies.access import Access, current_user, study_view
from sigstudy.studies.forms import InvitationForm, MembershipForm
from sigstudy.studies.locking import lock_study
from sigstudy.studies.roles import Right
from sigstudy.studies.submits import is_back

_NEW_LINK = "new invitation"


@study_view(Right.MANAGE)
def member_list(request: HttpRequest, access: Access) -> HttpResponse:
    form = InvitationForm(posted(request))
    if form.is_valid():
        # The next page shows the link, so that reloading it makes no second invitation.
        request.session[_NEW_LINK] = reverse("studies:join", args=[members.invite(access, form.instance)])
        request.session.save()
        return redirect("studies:members", access.study.pk)
    link = request.session.pop(_NEW_LINK, "")
    context = {
        "form": form,
        "link": link and request.build_absolute_uri(link),
        "memberships": access.study.memberships.select_related("user").order_by("user__username"),
        "invitations": members.open_invitations().filter(study=access.study).order_by("pk"),
    }
    return render(request, "studies/members.html", context)


@study_view(Right.MANAGE)
def edit(request: HttpRequest, access: Access, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(access.study.memberships, pk=membership_id)
    form, back = (
        MembershipForm(posted(request), instance=membership),
        reverse("studies:members", args=[access.study.pk]),
    )
    if form.is_valid():
        try:
            members.change_membership(access, membership)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            return redirect(access.study if membership.user == access.user else back)
    return form_page(request, form, f"Rights of {membership.user}", back=back)


@study_view(Right.MANAGE)
@require_POST
def remove(request: HttpRequest, access: Access, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(access.study.memberships, pk=membership_id)
    try:
        members.end_membership(access, membership)
    except ValidationError as error:
        messages.error(request, error.message)
    else:
        if membership.user == access.user:
            return redirect("studies:list")
    return redirect("studies:members", access.study.pk)


@study_view(Right.MANAGE)
@require_POST
def revoke(request: HttpRequest, access: Access, invitation_id: int) -> HttpResponse:
    members.revoke_invitation(
        access, get_object_or_404(access.study.invitations, pk=invitation_id, accepted_by=None)
    )
    return redirect("studies:members", access.study.pk)


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    if request.method != "POST":
        return _join(request, token)
    with transaction.atomic():
        if invitation := members.find_invitation(token):
            lock_study(invitation.study_id)
        return _join(request, token)


def _join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = members.find_invitation(token)
    if invitation and invitation.accepted_by and is_back(request, invitation.accepted_by):
        return redirect(invitation.study)
    if not (invitation and members.open_invitations().contains(invitation)):
        return error_page(404, "This invitation is no longer valid", "It was used, revoked or has expired.")
    is_new = request.user.is_anonymous
    form = UserCreationForm(posted(request)) if is_new else forms.Form(posted(request))
    if form.is_valid():
        user = form.save(commit=False) if isinstance(form, UserCreationForm) else current_user(request)
        try:
            members.accept_invitation(invitation, user)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            if is_new:
                login(request, user, settings.PASSWORD_BACKEND)
            return redirect(invitation.study)
    return render(request, "studies/join.html", {"invitation": invitation, "form": form})
