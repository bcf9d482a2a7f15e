from collections import Counter, defaultdict
from dataclasses import dataclass, field

from benchmarks.errors import counted

MOST_SOURCES = 12
MOST_EXAMPLES = 5


@dataclass
class Summary:
    """What an import read, stored, corrected and left out."""

    dataset: str
    kind: str = ""
    items: Counter[str] = field(default_factory=Counter)  # new ones, by role
    answers: Counter[str] = field(default_factory=Counter)  # new ones, by source
    remarks: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    corrected: int = 0
    corrections: list[str] = field(default_factory=list)  # the first of those, in words
    notes: list[str] = field(default_factory=list)  # on what followed from the corrections

    def remark(self, text: str, example: str = "") -> None:
        self.remarks[text] += 1
        if example and len(self.examples[text]) < MOST_EXAMPLES and example not in self.examples[text]:
            self.examples[text].append(example)

    def added(self) -> str:
        return f"added {counted(self.items.total(), 'item')} and {counted(self.answers.total(), 'answer')}"

    def lines(self) -> list[str]:
        corrected = f", and made {counted(self.corrected, 'correction')}" if self.corrected else ""
        lines = [f"{self.dataset} ({self.kind}): {self.added()}{corrected}."]
        if len(self.items) > 1:
            lines.append("Items: " + ", ".join(f"{count:,} {role}" for role, count in self.items.most_common()))
        lines += [f"{source}: {counted(count, 'answer')}" for source, count in self.answers.most_common(MOST_SOURCES)]
        if len(self.answers) > MOST_SOURCES:
            lines.append(f"and {len(self.answers) - MOST_SOURCES:,} more sources")
        if self.corrections:
            lines += ["Corrected:", *self.corrections]
        lines += self.notes
        lines += [self._remark_line(text, count) for text, count in self.remarks.items()]
        return lines

    def _remark_line(self, text: str, count: int) -> str:
        line = f"{text[0].upper()}{text[1:]}: {count:,}"
        examples = self.examples.get(text, [])
        if len(examples) == MOST_EXAMPLES < count:
            examples = [*examples, "..."]
        return f"{line} ({', '.join(examples)})" if examples else line
