"""Saying where a file goes wrong."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from benchmarks.errors import UserError
from benchmarks.files.archives import DAMAGE
from benchmarks.files.documents import Document
from benchmarks.files.shapes import in_words


@contextmanager
def blaming(document: Document) -> Iterator[None]:
    """Turn what is wrong with a file into one message that names the file and the place.

    A KeyError, TypeError or the like is a fault of the program, and passes. Readers check what they read.
    """
    try:
        yield
        return
    except json.JSONDecodeError as error:
        line = "" if document.spot else f"line {error.lineno}, "
        cause = f"not valid JSON ({line}column {error.colno}: {error.msg.removesuffix(' at')})"
        if error.msg == "Extra data" and document.suffix == ".json":
            cause += "; a file with one object to a line needs the ending .jsonl"
    except UnicodeError:
        document.spot = ""  # text is decoded in blocks, so the line is not known
        cause = 'this is not UTF-8 text; save it as UTF-8 (in Excel, as "CSV UTF-8" or .xlsx)'
    except RecursionError:
        cause = "its lists or objects are nested too deeply"
    except MemoryError:
        cause = "there is not enough memory to read it"
    except csv.Error as error:
        cause = f"a quoted cell is malformed ({error})"
    except DAMAGE as error:
        cause = f"the file is damaged, or is not what its name says ({error})"
    except OSError as error:
        cause = error.strerror or str(error)
    except msgspec.ValidationError as error:
        cause = in_words(error)
    except UserError as error:
        cause = str(error).rstrip(".")
    raise UserError(f"{document.place}: {cause}.")
