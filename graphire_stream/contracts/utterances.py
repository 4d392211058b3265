"""What comes in: one thing that a user said to an assistant."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

DEFAULT_SPACE = "default"
MAX_TEXT_CHARS = 10_000
MAX_RECORD_BYTES = 1 << 20


def _assume_utc(time: datetime) -> datetime:
    if not 1 < time.year < 9999:
        raise ValueError("the year is out of range")
    return time if time.tzinfo else time.replace(tzinfo=UTC)


Time = Annotated[datetime, AfterValidator(_assume_utc)]
SpaceName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
Name = Annotated[str, StringConstraints(max_length=512)]


class Utterance(BaseModel):
    """One thing that a user said. Only `text` is required, and other fields are ignored."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    text: str = Field(max_length=MAX_TEXT_CHARS)
    id: Name | None = Field(None, description="Quoted in events. It need not be unique.")
    timestamp: Time | None = Field(
        None,
        description="ISO 8601, or epoch seconds or milliseconds. UTC unless it says otherwise.",
    )
    user: Name | None = Field(None, description="Who said it. Only a keyed hash is kept.")
    space: SpaceName = Field(DEFAULT_SPACE, description="The assistant or locale.")
    predicted_intent: Name | None = Field(None, description="What your assistant made of it.")
