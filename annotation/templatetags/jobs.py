from django import template

from annotation.jobs import queue

register = template.Library()
register.filter(queue.was_stopped)
