from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.kinds.registry import PAGES
        from annotation.studies.page import register

        register(PAGES)
