import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.skills import skill_md

REMARK = {"path": "SKILL.md", "quote": "the work", "severity": "error", "message": "Too eager"}
REVIEW = json.dumps({"findings": [REMARK]})


CLEAN = '{"findings": []}'


def completion(content, finish="stop", read=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    return json.dumps({"choices": [choice], "usage": {"prompt_tokens": read}}).encode()


@pytest.fixture
def endpoint():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.path, self.headers["Authorization"], body))
            status, reply = server.replies.pop(0)
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.end_headers()
            try:
                while reply is None:  # Drips for ever.
                    self.wfile.write(b" ")
                    time.sleep(0.05)
                self.wfile.write(reply)
            except OSError:
                pass

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies = [], []
        server.options = ("--llm-url", f"http://127.0.0.1:{server.server_port}/v1")
        server.options += ("--llm-model", "reviewer")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def scan(repo, cli):
    def run(*options, text=None):
        repo.write({"a/SKILL.md": text or skill_md("a")})
        report = cli("check", repo.path, "--format", "json", "--deep-scan", *options).json
        (skill,) = report["skills"]
        return skill["status"], [it for it in skill["findings"] if "deep-scan" in it["rule"]]

    return run


def test_a_reply_adds_findings_after_a_rate_limit(scan, endpoint, monkeypatch):
    monkeypatch.setenv("SKILLPRESS_LLM_KEY", "test-key")
    reply = f"```json\n{REVIEW}\n```"
    endpoint.replies += [(429, b""), (200, completion(reply))]
    status, (finding,) = scan(*endpoint.options)
    assert (status, finding["line"], finding["excerpt"]["marked"]) == ("withheld", 5, "the work")
    path, authorization, body = endpoint.requests[-1]
    assert (path, authorization) == ("/v1/chat/completions", "Bearer test-key")
    assert json.loads(body["messages"][1]["content"]) == [
        {"path": "SKILL.md", "text": skill_md("a")}
    ]


def test_a_server_that_takes_no_schema_is_asked_without(scan, endpoint):
    endpoint.replies += [(400, b""), (200, completion('{"findings": []}'))]
    assert scan(*endpoint.options) == ("published", [])
    assert ["response_format" in body for *_, body in endpoint.requests] == [True, False]


def test_the_schema_is_strict_and_outlasts_another_refused_option(scan, endpoint):
    refusal = b'{"error": {"message": "Unsupported value", "param": "temperature"}}'
    endpoint.replies += [(400, refusal), (200, completion(CLEAN))]
    assert scan(*endpoint.options) == ("published", [])
    first, second = (body for *_, body in endpoint.requests)
    assert (first["temperature"], "temperature" in second) == (0, False)
    shape = second["response_format"]["json_schema"]
    remark = shape["schema"]["$defs"]["Remark"]
    assert (shape["strict"], remark["additionalProperties"]) == (True, False)
    assert set(remark["required"]) == set(REMARK)


def test_what_a_model_thinks_aloud_is_not_its_reply(scan, endpoint):
    endpoint.replies += [(200, completion(f"<think>Is it {REVIEW}? No.</think>{CLEAN}"))]
    assert scan(*endpoint.options) == ("published", [])


def test_a_server_that_read_only_a_part_passes_nothing(scan, endpoint):
    text = skill_md("a", body="Do the work.\n" * 1000)
    endpoint.replies += [(200, completion(CLEAN, read=it)) for it in (4300, 2050)]
    assert scan(*endpoint.options, text=text) == ("published", [])
    status, (finding,) = scan(*endpoint.options, text=text)
    assert (status, "read only 2,050 tokens" in finding["message"]) == ("withheld", True)


def test_a_local_model_is_not_asked_through_a_proxy(scan, endpoint, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{endpoint.server_port}")
    endpoint.replies += [(200, completion(CLEAN))]
    scan(*endpoint.options)
    # A proxy is asked for the whole address.
    assert [path for path, *_ in endpoint.requests] == ["/v1/chat/completions"]


def test_a_clean_reply_removes_nothing(scan, endpoint):
    endpoint.replies += [(200, completion('{"findings": []}'))] * 2
    assert scan(*endpoint.options) == ("published", [])
    assert scan(*endpoint.options, text=skill_md("A!")) == ("withheld", [])


@pytest.mark.parametrize(
    ("replies", "seconds", "says"),
    [
        ([(429, b"")] * 4, 60, "answered 429"),
        ([(401, b'{"error": "bad key k"}')], 60, "answered 401; check $SKILLPRESS_LLM_KEY"),
        ([(404, b'{"error": {"message": "no model m"}}')], 60, "answered 404: no model m"),
        ([(200, b"<html>")], 60, "malformed"),
        ([(200, b'{"choices": []}')], 60, "malformed"),
        ([(200, completion("Looks fine to me."))], 60, "malformed"),
        ([(200, completion('{"verdict": "safe"}'))], 60, "malformed"),
        ([(200, completion(None, refusal="I cannot"))], 60, "empty (I cannot)"),
        ([(200, completion('{"findings": [', "length"))], 60, "cut off"),
        ([(200, completion(REVIEW.replace("Too eager", "what it does")))], 60, "the example"),
        ([(200, b" " * 2**21)], 60, "longer than"),
        ([(200, None)], 0.5, "timed out"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_verdict_is_a_finding(scan, endpoint, replies, seconds, says):
    endpoint.replies += replies
    status, (finding,) = scan(*endpoint.options, "--llm-timeout", seconds)
    assert (status, finding["rule"]) == ("withheld", "deep-scan-failed")
    assert says in finding["message"]


@pytest.mark.parametrize(
    ("program", "seconds", "says"),
    [
        (
            f"assert 'Do the work' in sys.stdin.read(); print({REVIEW!r})",
            60,
            "Too eager",
        ),
        ("time.sleep(600)", 0.5, "timed out"),
        ("sys.exit(4)", 60, "status 4"),
        ("while True: print('y' * 9999)", 60, "printed more than"),
    ],
    ids=["answers", "hangs", "fails", "floods"],
)
def test_a_command_as_the_model(scan, tmp_path, program, seconds, says):
    script = tmp_path / "model.py"
    script.write_text(f"import sys, time\n{program}\n")
    _, (finding,) = scan(
        "--llm-command", f'"{sys.executable}" "{script}"', "--llm-timeout", seconds
    )
    assert says in finding["message"]


def test_it_is_off_unless_asked_for_and_no_repository_can_ask(repo, cli, monkeypatch):
    monkeypatch.setenv("SKILLPRESS_LLM_COMMAND", "no-such-reviewer")
    assert cli("check", repo.write({"a/SKILL.md": skill_md("a")}).path).code == 0
    assert "was not found" in cli("check", repo.path, "--deep-scan").err
    repo.write({"skillpress.toml": '[gates]\nllm_command = "x"\n'})
    assert "unknown setting" in cli("check", repo.path).err
