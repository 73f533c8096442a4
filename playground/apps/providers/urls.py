from django.urls import path

from playground.apps.providers import simulator, views

urlpatterns = [
    path("providers/", views.index, name="providers"),
    path("providers/add/<slug:preset>/", views.add, name="provider-add"),
    path("providers/token/", views.replace_token, name="simulator-token"),
    path("providers/<int:provider_id>/", views.edit, name="provider"),
    path("providers/<int:provider_id>/delete/", views.delete, name="provider-delete"),
    path("providers/<slug:key>/test/", views.test, name="provider-test"),
    path("providers/<slug:key>/models/", views.models, name="provider-models"),
    path("simulator/v1/<path:path>", simulator.api, name="simulator"),
]
