"""GitHub's REST API: paging, rate limits and retries."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

import httpx

from tekmemo_git import MemoError
from tekmemo_git_github.job import Job, warn

ATTEMPTS = 5
_LONGEST_WAIT = 600
_TIMEOUT = 30
_HEADERS = {
    "Accept": "application/vnd.github+json",
    "User-Agent": "tekmemo-git",
    # The next version leaves out `merge_commit_sha`.
    "X-GitHub-Api-Version": "2022-11-28",
}


class RefusedError(MemoError):
    """A 4xx answer that waiting would not change."""

    def __init__(self, response: httpx.Response) -> None:
        self.status = response.status_code
        super().__init__(
            f"GitHub refused {response.request.method} {response.url.path} "
            f"({self.status} {_reason(response)}); check the job's token and `permissions`"
        )


class UnavailableError(MemoError):
    """No answer, or a 5xx one: the request may or may not have been carried out."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"GitHub is not answering ({cause}); run the job again later")


class Client:
    def __init__(self, job: Job) -> None:
        headers = {**_HEADERS, "Authorization": f"Bearer {job.token}"}
        try:
            self._http = httpx.Client(
                base_url=job.api_url, headers=headers, timeout=_TIMEOUT, follow_redirects=True
            )
        except (httpx.InvalidURL, UnicodeError):
            raise MemoError("GITHUB_API_URL or GITHUB_TOKEN is malformed; set it again") from None

    def call(self, method: str, path: str, body: object = None) -> Any:
        return _json(self._send(method, path, body))

    def items(self, path: str, key: str | None = None) -> Iterator[dict[str, Any]]:
        """Every item of every page. `key` names the list, where a page is an object."""
        url: str | None = f"{path}?per_page=100"
        while url:
            response = self._send("GET", url)
            yield from _json(response).get(key, ()) if key else _json(response)
            url = response.links.get("next", {}).get("url")
            if url and not url.startswith(str(self._http.base_url)):
                raise MemoError("the next page is not under GITHUB_API_URL; check that address")

    def _send(self, method: str, url: str, body: object = None) -> httpx.Response:
        attempts = count(1)
        while True:
            attempt = next(attempts)
            try:
                response = self._send_once(method, url, body)
            except UnavailableError:
                # Repeating a POST could post twice.
                if method == "POST" or attempt == ATTEMPTS:
                    raise
                back_off(attempt)
                continue
            if response.is_success:
                return response
            _wait_out_rate_limit(response, attempt)

    def _send_once(self, method: str, url: str, body: object) -> httpx.Response:
        try:
            response = self._http.request(method, url, json=body)
        except httpx.UnsupportedProtocol:
            raise MemoError("GITHUB_API_URL is not a web address; set it again") from None
        except httpx.HTTPError as error:
            # Only its type, since its text can quote a header.
            raise UnavailableError(type(error).__name__) from None
        if response.is_server_error:
            raise UnavailableError(f"status {response.status_code}")
        return response


def back_off(attempt: int) -> None:
    time.sleep(2 ** (attempt - 1))


def _wait_out_rate_limit(response: httpx.Response, attempt: int) -> None:
    seconds = _rate_limit_seconds(response, attempt)
    if seconds is None:
        raise RefusedError(response)
    if seconds > _LONGEST_WAIT or attempt == ATTEMPTS:
        raise MemoError(f"GitHub's rate limit is used up; run the job again in {seconds} s")
    warn(f"waiting {seconds} s for GitHub's rate limit")
    time.sleep(seconds)


def _rate_limit_seconds(response: httpx.Response, attempt: int) -> int | None:
    """A 403 is a rate limit or a missing permission, and only its details tell which."""
    if response.status_code not in (403, 429):
        return None
    after, reset = (response.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
    if after.isdecimal():
        return int(after)
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - int(time.time()), 0) + 1
    is_limit = response.status_code == 429 or "rate limit" in _reason(response).lower()
    return 60 << (attempt - 1) if is_limit else None


def _reason(response: httpx.Response) -> str:
    with suppress(ValueError, KeyError, TypeError):
        return " ".join(str(response.json()["message"]).split())[:200]
    return response.reason_phrase


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise MemoError(f"{response.url.path} did not give JSON; check GITHUB_API_URL") from None
