from django.contrib.auth import views as auth
from django.urls import path

from annotation.api import reports as api
from annotation.views import accounts, datasets, disagreements, health, rater, reports

urlpatterns = [
    path("s/<slug:slug>/", rater.study, name="rater"),
    path("health", health.health, name="health"),
    path("sign-in/", auth.LoginView.as_view(template_name="console/sign_in.html"), name="sign-in"),
    path("sign-in/<int:user_id>/<token>/", accounts.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("", datasets.home, name="home"),
    path("datasets/<name>/", reports.page, name="report"),
    path("datasets/<name>/report.<file_format>", reports.download, name="report-file"),
    path("datasets/<name>/answers.<file_format>", reports.answers, name="export"),
    path("datasets/<name>/plot-<int:index>.<file_format>", reports.plot, name="plot"),
    path("datasets/<name>/items/", datasets.item_list, name="items"),
    path("datasets/<name>/disagreements/", disagreements.page, name="disagreements"),
    path("items/<int:item_id>/", datasets.item, name="item"),
    path("items/<int:item_id>/<slug:name>.png", datasets.picture, name="picture"),
    path("api/datasets/<name>/report/", api.report, name="api-report"),
]
