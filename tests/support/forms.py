import re


def filled_in(response):
    """What a browser would send for the page's form, if nothing were typed."""
    values = {field.name: field.value() for field in response.context["form"] if field.value() is not None}
    for name, value in values.items():
        if isinstance(value, str):
            values[name] = value.replace("\r\n", "\n").replace("\n", "\r\n")
    return values | dict(re.findall(r'<input type="hidden" name="(\w+)" value="(\w*)"', response.text))
