from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy

from sigstudy.accounts import views

app_name = "accounts"

change_password = auth.PasswordChangeView.as_view(
    template_name="form.html", success_url=reverse_lazy("studies:list"), extra_context={"submit": "Save"}
)

urlpatterns = [
    path("login/", auth.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("password/", change_password, name="change_password"),
    path("password/<uidb64>/<token>/", views.ChoosePassword.as_view(), name="choose_password"),
    path("setup/<str:token>/", views.setup, name="setup"),
    path("users/", views.user_list, name="users"),
    path("users/new/", views.edit_user, name="new_user"),
    path("users/<int:user_id>/", views.edit_user, name="edit_user"),
    path("users/<int:user_id>/password-link/", views.password_link, name="password_link"),
    path("users/<int:user_id>/remove/", views.remove, name="remove_user"),
]
