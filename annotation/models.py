"""Django looks for an app's tables here. Each is defined in the package that it belongs to."""

import annotation.jobs.models
import annotation.recruiting.models
import annotation.site.models
import annotation.studies.models  # noqa: F401
