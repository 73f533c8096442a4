from django.urls import path

from playground.apps.doctor import views

urlpatterns = [
    path("doctor/", views.page, name="doctor"),
    path("doctor/check/", views.check, name="doctor-check"),
    path("doctor/open/", views.open_as_session, name="doctor-open"),
]
