from django.urls import path

from playground.apps.lessons import overviews, views

urlpatterns = [
    path("learn/", overviews.index, name="learn"),
    path("learn/comparison/", overviews.comparison, name="comparison"),
    path("learn/progress/", overviews.progress, name="lesson-progress"),
    path("learn/<str:slug>/", views.page, name="lesson"),
    path("learn/<str:slug>/check/", views.check, name="lesson-check"),
    path("learn/<str:slug>/draft/", views.draft, name="lesson-draft"),
    path("learn/<str:slug>/task/", views.task),
    path("learn/<str:slug>/start-over/", views.start_over, name="lesson-start-over"),
]
