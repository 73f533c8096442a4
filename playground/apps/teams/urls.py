from django.urls import path

from playground.apps.teams import joining, views

urlpatterns = [
    path("join/<slug:token>/", joining.join, name="join"),
    path("team/", views.page, name="team"),
    path("team/invites/", views.invite, name="invite"),
    path("team/invites/<int:invite_id>/revoke/", views.revoke_invite, name="invite-revoke"),
    path("team/people/<int:user_id>/role/", views.change_role, name="person-role"),
    path("team/people/<int:user_id>/remove/", views.remove, name="person-remove"),
    path("team/people/<int:user_id>/reset/", views.reset_link, name="person-reset"),
    path("team/sites/", views.allow_sites, name="allowed-sites"),
]
