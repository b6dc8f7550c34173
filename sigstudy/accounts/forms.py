from django import forms
from django.contrib.auth.models import User


class UserForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["username", "is_active", "is_staff", "is_superuser"]
        labels = {
            "is_active": "May log in",
            "is_staff": "May create studies",
            "is_superuser": "Site administrator",
        }
        help_texts = {
            "username": "Letters, digits and @ . + - _",
            "is_active": "",
            "is_staff": "",
            "is_superuser": "Manages users, and has every right in every study, ink included.",
        }
