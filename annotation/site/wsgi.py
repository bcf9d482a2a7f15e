import gc
import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from annotation.site.offload import die_with_parent

os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.site.settings"
application = get_wsgi_application()
get_resolver().check()  # loads every view now, and not during the first rater's request
die_with_parent()
import_module("annotation.jobs").resume()
gc.freeze()
