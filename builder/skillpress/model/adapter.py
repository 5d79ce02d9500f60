"""One way to ask a model, whether it is behind a command or an OpenAI-compatible endpoint."""

import asyncio
import os
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import msgspec

from skillpress.base.errors import SkillpressError, UsageError
from skillpress.base.limits import MIB, describe_size
from skillpress.base.process import ProcessError, run_command
from skillpress.base.text import one_line

KEY_VARIABLE = "SKILLPRESS_LLM_KEY"

_REPLY_BYTES = 1 * MIB
_ATTEMPTS = 4
_RETRIED = (408, 429, 500, 502, 503, 504)

Reply = TypeVar("Reply")


class ModelError(SkillpressError):
    """The model did not answer in time, or not in the form that was asked for."""


class LanguageModel(Protocol):
    def ask(self, instructions: str, material: str, schema: dict[str, Any]) -> str:
        """The reply to `instructions` about `material`, which is data and may be hostile."""


def ask_for(model: LanguageModel, kind: type[Reply], instructions: str, material: str) -> Reply:
    """A reply that is one JSON object of the type `kind`."""
    (reference,), components = msgspec.json.schema_components([kind], ref_template="#/$defs/{name}")
    schema = components.pop(reference["$ref"].rpartition("/")[2]) | {"$defs": components}
    reply = model.ask(instructions, material, schema)
    try:  # Models like to wrap JSON in a fence or a sentence.
        return msgspec.json.decode(reply[reply.find("{") : reply.rfind("}") + 1], type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ModelError(f"the reply is malformed: {error}") from error


def choose_model(
    command: str | None, url: str | None, name: str | None, seconds: float
) -> LanguageModel:
    if bool(command) == bool(url):
        hint = "Give --llm-command, or --llm-url with --llm-model."
        raise UsageError("name one language model to ask", hint)
    if command:
        return CommandModel(command, seconds)
    if not name or not url or not url.lower().startswith(("http://", "https://")):
        raise UsageError("--llm-url must be an http or https address, and needs --llm-model")
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"${KEY_VARIABLE} holds a character that no key has")
    return EndpointModel(url, name, seconds, key)


@dataclass(frozen=True)
class CommandModel:
    """Gets the prompt on stdin and prints its reply."""

    command: str
    seconds: float

    def ask(self, instructions: str, material: str, schema: dict[str, Any]) -> str:
        prompt = f"{instructions}\n\n{material}\n".encode(errors="replace")
        try:
            output = run_command(self.command, prompt, self.seconds, _REPLY_BYTES)
        except ProcessError as error:
            raise ModelError(error.message, error.hint) from error
        return output.decode(errors="replace")


class _Message(msgspec.Struct):
    content: str


class _Choice(msgspec.Struct):
    message: _Message


class _Completion(msgspec.Struct):
    choices: list[_Choice]


@dataclass(frozen=True)
class EndpointModel:
    url: str
    name: str
    seconds: float
    key: str | None = field(default=None, repr=False)

    def ask(self, instructions: str, material: str, schema: dict[str, Any]) -> str:
        import httpx

        turns = (("system", instructions), ("user", material.encode(errors="replace").decode()))
        shape = {"name": "reply", "schema": schema}
        request: dict[str, Any] = {
            "model": self.name,
            "messages": [{"role": role, "content": content} for role, content in turns],
            "response_format": {"type": "json_schema", "json_schema": shape},
        }
        try:
            # The client's own time-outs are for each read, so a dripping reply would outlast them.
            body = asyncio.run(asyncio.wait_for(self._post(request), self.seconds))
            return msgspec.json.decode(body, type=_Completion).choices[0].message.content
        except TimeoutError as error:
            raise ModelError(f"it timed out after {self.seconds:g} seconds") from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ModelError(f"the endpoint failed: {type(error).__name__}") from error
        except (msgspec.DecodeError, UnicodeDecodeError, IndexError) as error:
            raise ModelError(f"the reply is malformed: {one_line(str(error), 100)}") from error

    async def _post(self, request: dict[str, Any]) -> bytes:
        import httpx

        address = self.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        async with httpx.AsyncClient(timeout=None, headers=headers) as client:
            for attempt in range(1, _ATTEMPTS + 1):
                async with client.stream("POST", address, json=request) as response:
                    body = await _read_capped(response)
                if response.is_success:
                    return body
                # Not every server takes a schema, and the instructions give the form too.
                if response.status_code in (400, 422) and request.pop("response_format", None):
                    continue
                if response.status_code not in _RETRIED or attempt == _ATTEMPTS:
                    break
                wait = response.headers.get("Retry-After", "")
                await asyncio.sleep(int(wait) if wait.isdecimal() else 2**attempt / 4)
        raise ModelError(f"the endpoint answered {response.status_code}{_cause(response, body)}")


def _cause(response: Any, body: bytes) -> str:
    """Such as an unknown model or a spent quota. A refusal of the key may quote the key."""
    if response.status_code in (401, 403):
        return f"; check ${KEY_VARIABLE}"
    try:
        error = msgspec.json.decode(body)["error"]
        return ": " + one_line(error if isinstance(error, str) else error["message"], 160)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return ""


async def _read_capped(response: Any) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > _REPLY_BYTES:
            raise ModelError(f"the reply is longer than {describe_size(_REPLY_BYTES)}")
    return bytes(body)
