from rest_framework.pagination import CursorPagination


class Paging(CursorPagination):
    """By cursor: the last page of a million rows costs what the first does, and new rows shift nothing."""

    ordering: tuple[str, ...] = ("id",)
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class ItemPaging(Paging):
    ordering = ("key", "ask")  # as their index is
