from django import template
from django.utils.safestring import SafeString

from annotation.site import formatting

register = template.Library()


@register.filter
def formatted(text: object) -> SafeString:
    """Its card must include `kinds/as_typed.html`."""
    return formatting.formatted(str(text))
