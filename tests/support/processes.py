"""Run the real command, and wait for things to happen."""

import os
import signal
import socket
import subprocess
import sys
import time

import httpx

COMMAND = [sys.executable, "-m", "graphire_stream"]
STACKS = {"PYTHONFAULTHANDLER": "1"}
CLIENT = httpx.Client(timeout=30, trust_env=False)


def graphire(*arguments, ok=True, env=None, **options):
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=400,
        env=os.environ | (env or {}),
        check=False,
        **options,
    )
    assert (result.returncode == 0) == ok, result.stdout + result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    assert "leaked" not in result.stderr, result.stderr
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(condition, seconds=90, explain=lambda: ""):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"It did not happen in {seconds} s.\n{explain()}"
        time.sleep(0.1)
    return result


class Service:
    """A `graphire` command that keeps running."""

    def __init__(self, log, *arguments, port=None, env=None):
        self.log, self.url = log, f"http://127.0.0.1:{port}"
        command = [*COMMAND, *map(str, arguments), *(["--port", str(port)] if port else [])]
        with log.open("ab") as file:
            self.process = subprocess.Popen(
                command, stdout=file, stderr=file, env=os.environ | STACKS | (env or {})
            )

    def output(self):
        return self.log.read_text("utf-8")

    def get(self, path):
        try:
            return CLIENT.get(self.url + path)
        except httpx.TransportError:
            return httpx.Response(599)

    def until(self, condition, seconds=90):
        def alive_and_true():
            assert self.process.poll() is None, self.output()
            return condition()

        return eventually(alive_and_true, seconds, self.output)

    def ready(self):
        self.until(lambda: self.get("/readyz").is_success)
        return self

    def metric(self, name):
        """The sum over its labels."""
        lines = (line.rpartition(" ") for line in self.get("/metrics").text.splitlines())
        return sum(
            float(value) for key, _, value in lines if key.partition("{")[0] == f"graphire_{name}"
        )

    def committed(self, count, seconds=90):
        self.until(lambda: self.metric("utterances_total") >= count, seconds)
        return self

    def settled(self, count):
        """Wait until this many utterances are taken in or skipped, and none waits for a step."""
        self.until(
            lambda: self.metric("utterances_total") + self.metric("duplicates_total") >= count
        )
        self.until(lambda: not self.metric("pending_requests"))
        return self

    def stop(self):
        assert self.end(signal.SIGTERM) == 0, self.output()

    def end(self, number, seconds=90):
        """Send a signal, and return the exit status. One that hangs shows where."""
        self.process.send_signal(number)
        try:
            return self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            self.process.send_signal(signal.SIGABRT)
            self.process.wait()
            raise AssertionError(self.output()) from None

    def kill(self):
        self.process.kill()
        self.process.wait()


def stored_bytes(folder):
    """All that a folder's files hold."""
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
