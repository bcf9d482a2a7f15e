"""Saying where a file goes wrong."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from benchmarks.errors import UserError
from benchmarks.files.archives import DAMAGE
from benchmarks.files.documents import Document


@contextmanager
def blaming(document: Document) -> Iterator[None]:
    """Turn whatever a malformed file causes into one message that names the file and the place."""
    try:
        yield
        return
    except json.JSONDecodeError as error:
        line = "" if document.spot else f"line {error.lineno}, "
        cause = f"not valid JSON ({line}column {error.colno}: {error.msg.removesuffix(' at')})"
        if error.msg == "Extra data" and document.suffix == ".json":
            cause += "; a file with one object to a line needs the ending .jsonl"
    except UnicodeError:
        document.spot, cause = "", 'this is not UTF-8 text; save it as UTF-8 (in Excel, as "CSV UTF-8" or .xlsx)'
    except RecursionError:
        cause = "its lists or objects are nested too deeply"
    except MemoryError:
        cause = "there is not enough memory to read it"
    except csv.Error as error:
        cause = f"a quoted cell is malformed ({error})"
    except KeyError as error:
        cause = f"{error} is missing"
    except DAMAGE as error:
        cause = f"the file is damaged, or is not what its name says ({error})"
    except OSError as error:
        cause = error.strerror or str(error)
    except (UserError, msgspec.ValidationError) as error:
        cause = str(error).rstrip(".")
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        cause = f"a value does not have the form that this format gives it ({error})"
    raise UserError(f"{document.place}: {cause}.")
