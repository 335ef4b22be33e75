"""Text, arguments, times and amounts, in the several forms in which agents write them."""

from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

Time = str | float | None
Args = dict[str, Any]
Amount = TypeVar("Amount", int, float)

_YEAR_5000 = 95_617_584_000
_LARGEST_AMOUNT = 10**12


class Part(Struct, gc=False):
    text: str | None = None


Content = str | list[Part | str | None] | Part | None


class Block(Struct, gc=False):
    """A piece of a chat message: text, a call or a result."""

    type: str = ""
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: Content = None
    is_error: bool | None = None


def text_of(content: object) -> str:
    """Content is a string, or blocks of which some hold text."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content"))
    return (content.text or "") if isinstance(content, Part) else ""


def args_of(arguments: object) -> Args:
    """A call's arguments, which may be JSON in a string, or free text."""
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        try:
            arguments = msgspec.json.decode(arguments)
        except msgspec.DecodeError:
            return {"input": arguments}
    if isinstance(arguments, dict):
        return arguments
    return {"input": arguments} if arguments else {}


def seconds_of(time: Time) -> float | None:
    """Seconds since 1970, from ISO text, seconds or milliseconds. A time that makes no sense is no time."""
    if isinstance(time, str):
        try:
            moment = datetime.fromisoformat(time)
        except ValueError:
            return None
        time = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    elif time is not None and time > _YEAR_5000:
        time /= 1000
    return time if time is not None and 0 <= time < _YEAR_5000 else None


def amount_of(number: Amount | None) -> Amount | None:
    """Tokens or dollars. One that makes no sense would spoil every total that it went into."""
    return number if number is not None and 0 <= number < _LARGEST_AMOUNT else None
