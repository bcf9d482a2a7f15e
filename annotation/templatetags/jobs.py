from django import template

from annotation import jobs

register = template.Library()
register.filter(jobs.was_stopped)
