"""The little of GitHub's REST API that the Action uses."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import httpx

from skillpress.base.errors import SkillpressError
from skillpress.base.text import one_line
from skillpress.base.version import __version__

_ATTEMPTS = 4
_LONGEST_WAIT = 180
"""Seconds. A limit that lasts longer is reported, not waited out on the user's minutes."""


class ApiError(SkillpressError):
    def __init__(self, message: str, status: int | None = None, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.status = status
        """None if GitHub gave no verdict on the request: no connection, or a rate limit."""


class Api:
    """Paths are relative to one repository, unless they start with a slash or are addresses."""

    def __init__(self, url: str, repository: str, token: str) -> None:
        self._url, self._repository = url.rstrip("/"), repository
        headers = {
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
            "User-Agent": f"skillpress/{__version__}",
        }
        if token:
            headers["Authorization"] = f"Bearer {token}"
        # httpx leaves the token behind when a redirect goes to another host, as downloads do.
        self._client = httpx.Client(headers=headers, timeout=60, follow_redirects=True)

    def close(self) -> None:
        self._client.close()

    def call(self, method: str, path: str, body: object = None) -> Any:
        return _json(self._send(method, path, lambda: {"json": body}))

    def listing(self, path: str) -> Iterator[dict[str, Any]]:
        page: str | None = f"{path}?per_page=100"
        while page:
            response = self._send("GET", page, dict)
            yield from _json(response)
            page = response.links.get("next", {}).get("url")
            if page and not page.startswith(f"{self._url}/"):
                raise ApiError(f"the next page of {path} is not at {self._url}")

    def upload(self, url: str, file: Path) -> None:
        headers = {"Content-Type": "application/octet-stream"}
        with file.open("rb") as stream:

            def parts() -> dict[str, Any]:
                stream.seek(0)
                return {"content": stream, "headers": headers, "params": {"name": file.name}}

            _json(self._send("POST", url, parts))

    def download(self, path: str, file: Path) -> None:
        headers = {"Accept": "application/octet-stream"}
        file.parent.mkdir(parents=True, exist_ok=True)
        response = self._send("GET", path, lambda: {"headers": headers}, stream=True)
        try:
            with closing(response), file.open("wb") as stream:
                stream.writelines(response.iter_bytes())
        except httpx.HTTPError as error:
            raise ApiError(f"the download of {file.name} broke off: {error}") from error

    def _send(
        self, method: str, path: str, parts: Callable[[], dict[str, Any]], stream: bool = False
    ) -> httpx.Response:
        within = "" if path.startswith("/") else f"/repos/{self._repository}/"
        url = path if "://" in path else f"{self._url}{within}{path}"
        # A POST that went unanswered may have been carried out, so repeating it could double it.
        repeatable = method != "POST"
        for attempt in range(1, _ATTEMPTS + 1):
            wait: float | None = 2 ** (attempt - 1) if repeatable else None
            try:
                request = self._client.build_request(method, url, **parts())
                response = self._client.send(request, stream=stream)
                if response.is_success:
                    return response
                response.read()
            except httpx.HTTPError as error:
                problem = ApiError(f"GitHub did not answer {method} {path}: {error}")
            else:
                said = f"GitHub answered {method} {path} with {_refusal(response)}"
                if (pause := _rate_limit(response)) is not None:
                    problem, wait = ApiError(said, hint="Run the job again later."), pause
                else:
                    problem = ApiError(said, response.status_code)
                    wait = wait if response.is_server_error else None
            if wait is None or wait > _LONGEST_WAIT or attempt == _ATTEMPTS:
                break
            time.sleep(wait)
        raise problem


def _json(response: httpx.Response) -> Any:
    try:
        return response.json() if response.content else None
    except ValueError as error:
        raise ApiError(f"GitHub's answer from {response.url.path} is not JSON") from error


def _refusal(response: httpx.Response) -> str:
    try:
        body = response.json()
        details = [it.get("message") or it.get("code", "") for it in body.get("errors", ())]
        reason = " ".join([body["message"], *details])
    except (ValueError, KeyError, TypeError, AttributeError):
        reason = response.reason_phrase
    return f"{response.status_code}: {one_line(reason, 200)}"


def _rate_limit(response: httpx.Response) -> float | None:
    """How long GitHub asks us to wait; None if this is no rate limit."""
    headers = response.headers
    if response.status_code not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(0, int(reset) - time.time() + 1)
    return 60 if response.status_code == 429 or "rate limit" in response.text.lower() else None
