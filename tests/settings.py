import atexit
import os
import shutil
import tempfile

os.environ["EVENFIELD_HOME"] = tempfile.mkdtemp(prefix="evenfield-test-")
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright runs an event loop in the tests' thread
atexit.register(shutil.rmtree, os.environ["EVENFIELD_HOME"], ignore_errors=True)

from annotation.site.settings import *  # noqa: F403
from annotation.site.settings import DATABASES, HOME, STATIC_ROOT

STATIC_ROOT.mkdir()
OFFLOAD = False
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
