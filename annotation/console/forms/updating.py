from django import forms


class UpdateForm(forms.Form):
    """The options of anything that may correct what is stored."""

    update = forms.BooleanField(
        required=False,
        label="Take differences as corrections",
        help_text="Otherwise, anything that differs from what is stored stops it.",
    )
    earlier_answers = forms.ChoiceField(
        required=False,
        label="If a correction changes what people saw",
        choices=[("", "stop and ask"), ("keep", "keep their earlier answers"), ("drop", "drop their earlier answers")],
    )
