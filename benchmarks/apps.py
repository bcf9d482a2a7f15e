from django.apps import AppConfig


class BenchmarksConfig(AppConfig):
    name = "benchmarks"

    def ready(self) -> None:
        from benchmarks.kinds.registry import KINDS
        from benchmarks.store.kind_rules import register

        register(KINDS.values())
