"""Form fields that take a task's name."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from sigstudy.pen.tasks import LONGEST_TASK, tidy_task


class _Suggesting(forms.TextInput):
    def __init__(self, suggestions: Sequence[str]) -> None:
        super().__init__({"list": "tasks", "autocomplete": "off"})
        self.suggestions = suggestions

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        options = format_html_join("", '<option value="{}"></option>', zip(self.suggestions))
        return format_html(
            '{}<datalist id="tasks">{}</datalist>', super().render(name, value, attrs, renderer), options
        )


class TaskField(forms.CharField):
    def __init__(self, suggestions: Sequence[str] = (), **options: Any) -> None:
        if suggestions:
            options["widget"] = _Suggesting(suggestions)
        super().__init__(max_length=LONGEST_TASK, **options)

    def clean(self, value: Any) -> str:
        task = tidy_task(super().clean(value))
        self.validate(task)  # tidying may have left nothing
        return task


class TaskForm(forms.Form):
    def __init__(self, data: Any, tasks: Sequence[str]) -> None:
        super().__init__(data)
        self.fields["task"] = TaskField(tasks, help_text="A new name, or another task to merge them into.")
