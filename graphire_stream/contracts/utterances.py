"""What comes in: one turn of a user's conversation with an assistant."""

import re
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

DEFAULT_SPACE = "default"
MAX_TEXT_CHARS = 10_000
MAX_NAME_CHARS = 512
MAX_COUNT = 1_000_000_000

_SPEAKER_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+")
_NOT_USERS = frozenset(
    """agent assistant bot chatbot system tool function developer model ai operator support advisor
    adviser representative rep staff admin wizard ivr outbound outgoing gpt chatgpt bard bing
    gemini llm observation ipython sys service""".split()
)


def is_users(speaker: str | None) -> bool:
    """Whether a turn is the user's. It is, unless its speaker is plainly the other side.

    The last word decides, so "Virtual Agent" and "live_agent" are agents and "bot user" is not.
    """
    words = _SPEAKER_WORD.findall(speaker) if speaker else None
    return not words or (words[-1].casefold() not in _NOT_USERS and speaker != "function_call")


def _in_utc(time: datetime) -> datetime:
    """The first and the last year are left out, so that no offset moves a time out of range."""
    if not 1 < time.year < 9999:
        raise ValueError("the year is out of range")
    if time.tzinfo is UTC:
        return time
    try:
        offset = time.utcoffset()
    except ValueError:
        raise ValueError("the offset from UTC is a day or more") from None
    return time.replace(tzinfo=UTC) if offset is None else time.astimezone(UTC)


Time = Annotated[datetime, AfterValidator(_in_utc)]
SpaceName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
Name = Annotated[str, StringConstraints(max_length=MAX_NAME_CHARS)]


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
    conversation: Name | None = Field(
        None, description="Turns that share it are one conversation. It stands in for `user`."
    )
    speaker: Name | None = Field(
        None, description="An `agent`, `assistant`, `bot`, `system` or `tool` is never mined."
    )
    space: SpaceName = Field(DEFAULT_SPACE, description="The assistant or locale.")
    predicted_intent: Name | None = Field(None, description="What your assistant made of it.")
    count: int = Field(
        1, ge=1, le=MAX_COUNT, description="How many utterances this row stands for."
    )


class Repeatable(Utterance):
    """A turn that later records may repeat, each under its own id and time."""

    key: str
    """What all its copies share, and no other turn with the same text."""
