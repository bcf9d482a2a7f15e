"""The settings of a model's run. The command's options and the console's form are both made from these."""

from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta, Struct, structs

Name = Annotated[str, Meta(max_length=200, pattern=r"^[^\x00-\x1f\ud800-\udfff]*\Z")]
Count = Annotated[int, Meta(ge=0, le=10_000_000)]


class Settings(Struct, forbid_unknown_fields=True, kw_only=True):
    model: Annotated[Name, Meta(min_length=1)]
    base_url: Annotated[str, Meta(max_length=2000)]
    label: Name = ""
    limit: Count = 0
    seed: Count = 0
    max_tokens: Count = 0
    concurrency: Annotated[int, Meta(ge=1, le=256)] = 8
    retries: Annotated[int, Meta(ge=0, le=20)] = 4
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 300
    retry_too_long: bool = False

    shaping: ClassVar[tuple[str, ...]] = ("model", "max_tokens")  # those that the answers depend on
    help: ClassVar[dict[str, str]] = {
        "model": "Its name at the endpoint.",
        "base_url": "Such as http://127.0.0.1:11434/v1. The key is read from OPENAI_API_KEY. The console sends it "
        "only to addresses in EVENFIELD_KEY_ENDPOINTS.",
        "label": "Its name in reports, if that is to be another.",
        "limit": "Use a random sample of this many items. 0 uses all.",
        "seed": "Decides that sample, and the order of options.",
        "max_tokens": "In one reply. 0 leaves it to the endpoint.",
        "concurrency": "Calls at once.",
        "retries": "Of one call, after a rate limit, a time-out or a failure at the provider.",
        "timeout": "Seconds for one call.",
        "retry_too_long": "Ask again for prompts that were too long, once the endpoint has a longer context.",
    }

    def that_shape_answers(self) -> dict[str, Any]:
        return {name: value for name, value in structs.asdict(self).items() if name in self.shaping}


class Answering(Settings, kw_only=True):
    """Have a model answer the items, with the instructions and attempts that people get."""

    study: Name = ""
    ask: list[Name] = []
    respond: bool = False
    attempts: Annotated[int, Meta(ge=0, le=20)] = 0
    samples: Annotated[int, Meta(ge=1, le=1000)] = 1
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    pictures: bool = False
    confidence: bool = False
    confidence_before: bool = False

    shaping = (*Settings.shaping, "attempts", "temperature", "pictures", "confidence", "confidence_before")
    help = Settings.help | {
        "study": "Answer only this study's items. Otherwise all are answered, as the newest study asks them.",
        "ask": "The judgments or criteria, with commas between. Leave empty for the usual ones.",
        "respond": "Write responses to the prompts, and judge nothing.",
        "attempts": "At a grid puzzle. 0 gives as many as people get.",
        "samples": "Independent answers to each item.",
        "temperature": "By default 0, or 1 for several samples.",
        "pictures": "Show grids as a picture, and not as digits.",
        "confidence": "Also ask whether the answer is right: P(True).",
        "confidence_before": "Also ask, without the options, whether it would get the item right: P(IK).",
    }

    def with_usual_temperature(self) -> Self:
        if self.temperature is not None:
            return self
        return structs.replace(self, temperature=1.0 if self.samples > 1 else 0.0)

    def sample_names(self) -> list[str]:
        """The first has none, so that a later run can add samples to a run of one."""
        return ["", *map(str, range(2, self.samples + 1))]


class Extracting(Settings, kw_only=True):
    """Have a model extract claims from the responses, or write what coverage and decontextualization studies need."""

    method: Literal["claimify", "one-prompt", "elements", "full-claims"] = "claimify"

    help = Settings.help | {
        "method": "Claimify's three stages; one prompt, as a baseline; each sentence's elements; each claim in full.",
    }


TASKS: dict[str, type[Settings]] = {"run": Answering, "extract": Extracting}
