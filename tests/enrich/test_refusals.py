import json

import pytest

from tests.enrich.endpoint import serving, use


@pytest.fixture
def endpoint(repo, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    repo.remember("Queue jobs in Postgres, because we already run it.", kind="decision")
    with serving() as server:
        use(repo, server)
        yield server


def test_a_rate_limit_is_waited_out_a_few_times(repo, endpoint):
    endpoint.replies += [429] * 6
    assert "rate limit" in repo.memo("enrich", code=1).stderr
    repo.memo("enrich")
    assert len(endpoint.requests) == 7


def test_the_servers_reason_is_given_without_the_key(repo, endpoint, monkeypatch):
    monkeypatch.setenv("TEKMEMO_LLM_KEY", "hush")
    endpoint.replies += [(400, b'{"error": {"message": "Context too long for hush"}}')] * 2
    assert "HTTP 400: Context too long for ****" in repo.memo("enrich", code=None).stderr


def test_a_model_that_spent_its_tokens_on_thinking_is_explained(repo, endpoint):
    choice = {"finish_reason": "length", "message": {"content": "", "reasoning_content": "Hm"}}
    endpoint.replies.append(json.dumps({"choices": [choice]}).encode())
    assert "raise memo.llm.maxTokens" in repo.memo("enrich", code=None).stderr
    repo.git("config", "memo.llm.maxTokens", "9000")
    repo.memo("enrich")
    assert endpoint.requests[-1]["max_tokens"] == 9000
