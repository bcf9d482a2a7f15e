"""What every process that the server starts has in common. The listener uses it, so it does not load Django."""

import multiprocessing
import os
import threading


def die_with_parent() -> None:
    """Even if the parent is killed outright."""
    parent = multiprocessing.parent_process()
    if not parent:
        return

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
