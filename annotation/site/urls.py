from django.contrib.auth import views as auth
from django.urls import include, path

from annotation.accounts import SlowedSignIn
from annotation.views import (
    accounts,
    datasets,
    disagreements,
    health,
    importing,
    participants,
    pay,
    planner,
    rater,
    reports,
    studies,
)

urlpatterns = [
    path("s/<slug:slug>/", rater.study, name="rater"),
    path("s/<slug:slug>/preview/", rater.preview, name="preview"),
    path("health", health.health, name="health"),
    path(
        "sign-in/",
        auth.LoginView.as_view(template_name="console/sign_in.html", form_class=SlowedSignIn),
        name="sign-in",
    ),
    path("sign-in/<int:user_id>/<token>/", accounts.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path("account/", accounts.account, name="account"),
    path("", datasets.home, name="home"),
    path("upload/", importing.upload, name="upload"),
    path("upload/<slug:upload>/", importing.review, name="review"),
    path("jobs/<int:job_id>/", importing.job, name="job"),
    path("planner/", planner.page, name="planner"),
    path("datasets/<name>/", reports.page, name="report"),
    path("datasets/<name>/report.<file_format>", reports.download, name="report-file"),
    path("datasets/<name>/answers.<file_format>", reports.answers, name="export"),
    path("datasets/<name>/plot-<int:index>.<file_format>", reports.plot, name="plot"),
    path("datasets/<name>/publication.zip", reports.publication, name="publication"),
    path("datasets/<name>/items/", datasets.item_list, name="items"),
    path("datasets/<name>/disagreements/", disagreements.page, name="disagreements"),
    path("datasets/<name>/new-study/", studies.new, name="new-study"),
    path("items/<int:item_id>/", datasets.item, name="item"),
    path("items/<int:item_id>/<slug:name>.png", datasets.picture, name="picture"),
    path("studies/<int:study_id>/", studies.live, name="study"),
    path("studies/<int:study_id>/edit/", studies.edit, name="edit-study"),
    path("studies/<int:study_id>/pay/", pay.page, name="pay"),
    path("studies/<int:study_id>/reconcile/upload/", pay.reconciliation, name="reconcile"),
    path("pay-lists/<int:list_id>/", pay.pay_list, name="pay-list"),
    path("participants/<int:participant_id>/", participants.page, name="participant"),
    path("api/", include("annotation.api.urls")),
]
