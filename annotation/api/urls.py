from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import SimpleRouter

from annotation.api import views

router = SimpleRouter()
router.register("datasets", views.Datasets, "api-dataset")
router.register("imports", views.Imports, "api-import")
router.register("jobs", views.Jobs, "api-job")
router.register("studies", views.Studies, "api-study")
urlpatterns = [*router.urls, path("schema/", SpectacularJSONAPIView.as_view(), name="api-schema")]
