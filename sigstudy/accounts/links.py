"""One-time links, which stand in for a default password and for a mail server."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode


def first_administrator() -> User | None:
    return User.objects.filter(is_superuser=True).order_by("pk").first()


def setup_token() -> str:
    """What lets its holder create the first administrator, while there is none."""
    return salted_hmac("sigstudy.setup", "first administrator", algorithm="sha256").hexdigest()


def password_path(user: User) -> str:
    """Where `user` can choose a password, once, within three days."""
    user_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("accounts:choose_password", args=[user_id, default_token_generator.make_token(user)])
