from collections import Counter, defaultdict
from dataclasses import dataclass, field

from benchmarks.errors import counted


@dataclass
class Summary:
    """What an import read, stored and left out."""

    dataset: str
    kind: str = ""
    items: Counter[str] = field(default_factory=Counter)  # new ones, by role
    answers: Counter[str] = field(default_factory=Counter)  # new ones, by source
    remarks: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def remark(self, text: str, example: str = "") -> None:
        self.remarks[text] += 1
        if example and len(self.examples[text]) < 5 and example not in self.examples[text]:
            self.examples[text].append(example)

    def lines(self) -> list[str]:
        added = f"{counted(self.items.total(), 'item')} and {counted(self.answers.total(), 'answer')}"
        lines = [f"{self.dataset} ({self.kind}): added {added}."]
        if len(self.items) > 1:
            lines.append("Items: " + ", ".join(f"{count:,} {role}" for role, count in self.items.most_common()))
        lines += [f"{source}: {counted(count, 'answer')}" for source, count in self.answers.most_common(12)]
        if len(self.answers) > 12:
            lines.append(f"and {len(self.answers) - 12:,} more sources")
        for text, count in self.remarks.items():
            examples = self.examples.get(text, [])
            shown = f" ({', '.join(examples)}{', ...' * (count > len(examples) == 5)})" if examples else ""
            lines.append(f"{text[0].upper()}{text[1:]}: {count:,}{shown}")
        return lines
