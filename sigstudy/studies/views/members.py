from django import forms
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from sigstudy.accounts.links import PASSWORD_BACKEND
from sigstudy.middleware import error_page
from sigstudy.pages import form_page, posted
from sigstudy.studies import members
from sigstudy.studies.access import Access, current_user, study_view
from sigstudy.studies.forms import InvitationForm, MembershipForm
from sigstudy.studies.roles import Right


@study_view(Right.MANAGE)
def member_list(request: HttpRequest, access: Access) -> HttpResponse:
    form, link = InvitationForm(posted(request)), ""
    if form.is_valid():
        link = request.build_absolute_uri(
            reverse("studies:join", args=[members.invite(access, form.instance)])
        )
        form = InvitationForm()
    context = {
        "form": form,
        "link": link,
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
        members.change_membership(access, membership)
        return redirect(access.study if membership.user == access.user else back)
    return form_page(request, form, f"Rights of {membership.user}", back=back)


@study_view(Right.MANAGE)
@require_POST
def remove(request: HttpRequest, access: Access, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(access.study.memberships, pk=membership_id)
    members.end_membership(access, membership)
    if membership.user == access.user:
        return redirect("studies:list")
    return redirect("studies:members", access.study.pk)


@study_view(Right.MANAGE)
@require_POST
def revoke(request: HttpRequest, access: Access, invitation_id: int) -> HttpResponse:
    members.revoke_invitation(access, get_object_or_404(access.study.invitations, pk=invitation_id))
    return redirect("studies:members", access.study.pk)


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = members.find_invitation(token).first()
    if invitation is None:
        return error_page(404, "This invitation is no longer valid", "It was used, revoked or has expired.")
    is_new = request.user.is_anonymous
    form = UserCreationForm(posted(request)) if is_new else forms.Form(posted(request))
    if not form.is_valid():
        return render(request, "studies/join.html", {"invitation": invitation, "form": form})
    user = form.save(commit=False) if isinstance(form, UserCreationForm) else current_user(request)
    membership = members.accept_invitation(token, user)
    if is_new:
        login(request, user, PASSWORD_BACKEND)
    return redirect(membership.study)
