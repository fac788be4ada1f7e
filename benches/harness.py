"""A database, a server on it, and load on that server."""

import http.client
import json
import os
import re
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, Self
from urllib.parse import quote, urlsplit
from urllib.request import urlopen

TURNS = 21
PASSWORD = "a long passphrase for the benchmark"
SETTINGS = {
    "PERENE_LISTEN": "127.0.0.1:0",
    "PERENE_ADMIN_PASSWORD": PASSWORD,
    "PERENE_LOG": "warn",
    # On, so that its cost is measured, and too high to refuse.
    "PERENE_RATE_LIMIT": "100000000",
    "PERENE_ARTICLES_PER_HOUR": "0",
    "PERENE_LINKS_PER_HOUR": "0",
}


@dataclass
class Work:
    """Paths to GET, or JSON bodies to POST, and a Lua pattern that each reply must match."""

    requests: list[str]
    expected: str
    token: str = ""


class Database:
    def __init__(self, folder: Path, url: str) -> None:
        self.folder, self.url = folder, url

    def start(self, *words: str, **settings: str) -> "subprocess.Popen[str]":
        command = [str(Path(os.environ["PERENE_BIN"]).resolve()), *words]
        environment = SETTINGS | {"DATABASE_URL": self.url} | settings
        pipe = subprocess.PIPE
        return subprocess.Popen(command, cwd=self.folder, env=environment, stdin=pipe, stdout=pipe, text=True)

    def run(self, *words: str, given: str = "") -> str:
        process = self.start(*words)
        printed, _ = process.communicate(given)
        assert process.returncode == 0, printed
        return printed.strip()


@contextmanager
def database(setting: str = "BENCH_POSTGRES_URL") -> Iterator[Database]:
    server = os.environ.get(setting)
    with tempfile.TemporaryDirectory() as folder:
        if not server:
            yield Database(Path(folder), f"sqlite://{folder}/perene.db")
            return
        name = f"perene_bench_{uuid.uuid4().hex}"
        subprocess.run(["psql", "-q", server, "-c", f"CREATE DATABASE {name}"], check=True)
        try:
            yield Database(Path(folder), urlsplit(server)._replace(path=name).geturl())
        finally:
            subprocess.run(["psql", "-q", server, "-c", f"DROP DATABASE {name} WITH (FORCE)"], check=True)


class Server:
    def __init__(self, db: Database, **settings: str) -> None:
        self.folder, self.process = db.folder, db.start("serve", **settings)
        self.uses_postgres = db.url.startswith("postgres")
        assert self.process.stdout
        self.address = next(line for line in self.process.stdout if "listening on" in line).split("//")[1].strip()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def send(self, path: str, body: str | None = None, token: str = "") -> tuple[int, bytes]:
        with closing(http.client.HTTPConnection(self.address, timeout=60)) as connection:
            headers = {"Content-Type": "application/json", "Authorization": token and f"Bearer {token}"}
            connection.request("POST" if body else "GET", path, body, headers)
            reply = connection.getresponse()
            return reply.status, reply.read()

    def graphql(self, query: str, token: str = "", **variables: object) -> Any:
        reply = json.loads(self.send("/graphql", request(query, **variables), token)[1])
        if "errors" in reply:
            raise RuntimeError(reply["errors"])
        return next(iter(reply["data"].values()))

    def sign_in(self) -> str:
        query = 'mutation($p: String!) { signIn(email: "admin@example.com", password: $p) { token } }'
        return str(self.graphql(query, p=PASSWORD)["token"])

    def wait_until_settled(self) -> None:
        """After a restore, the links in its texts are read in the background."""
        path = "/graphql?query=" + quote("{ article(id: 1) { linkedFrom { id } } }")
        while True:
            with urlopen(f"http://{self.address}{path}") as reply:
                if reply.headers["ETag"]:
                    return
            time.sleep(0.5)

    def load(self, work: Work, seconds: int, connections: int = 32) -> tuple[int, int]:
        """Requests a second, and how many replies were wrong or missing."""
        replies, microseconds, wrong = self.count(work, seconds, connections)
        return replies * 10**6 // microseconds, wrong

    def count(self, work: Work, seconds: float, connections: int = 32) -> tuple[int, int, int]:
        """How many replies came, in how many microseconds, and how many were wrong or missing."""
        file = self.folder / f"requests-{uuid.uuid4().hex}"
        file.write_text("\n".join(work.requests))
        script = Path(__file__).with_name("load.lua")
        options = ["-t1", f"-c{connections}", "-d1h", "--timeout=10s", f"--script={script}"]
        # wrk's own duration is in whole seconds.
        command = ["timeout", "--preserve-status", "--signal=INT", str(seconds), "wrk", *options]
        command += [f"http://{self.address}/graphql", "--", str(file), work.expected]
        command += [work.token] if work.token else []
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        replies, microseconds, wrong = map(int, printed.split("RESULT")[1].split())
        return replies, microseconds, wrong

    def ticks(self) -> int:
        """Processor time so far, with PostgreSQL's where that is the database."""
        total = 0
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                name, fields = stat.read_text().rsplit(")", 1)
                if stat.parent.name == str(self.process.pid) or (self.uses_postgres and name.endswith("(postgres")):
                    total += sum(map(int, fields.split()[11:15]))
        return total

    def cost(self, work: Work, seconds: float) -> float:
        """Microseconds of processor time for a request."""
        before = self.ticks()
        replies, _, wrong = self.count(work, seconds)
        assert wrong == 0, f"{wrong} wrong replies to {work.requests[0]}"
        return (self.ticks() - before) / os.sysconf("SC_CLK_TCK") / replies * 10**6

    def fill_cache(self, work: Work) -> Work:
        for one in work.requests:
            self.send(one) if one.startswith("/") else self.send("/graphql", one)
        return work

    def rate(self, work: Work, connections: int = 32) -> int:
        self.load(work, 1, connections)
        rate, wrong = self.load(work, int(os.environ.get("BENCH_SECONDS", "3")), connections)
        assert wrong == 0, f"{wrong} wrong replies to {work.requests[0]}"
        return rate


def advantage(one: tuple[Server, Work], other: tuple[Server, Work], seconds: float = 0.5) -> str:
    """How many times as many requests one answers as the other in the same processor time, by alternating turns."""
    turns = [[server.cost(work, seconds) for server, work in (one, other)] for _ in range(TURNS)]
    ratios, costs = [b / a for a, b in turns], [round(median(column)) for column in zip(*turns, strict=True)]
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}), at {costs[0]} and {costs[1]} µs"


def request(query: str, **variables: object) -> str:
    return json.dumps({"query": query, "variables": variables})


def megabytes(process: "subprocess.Popen[str]", peak: bool = False) -> int:
    """Resident memory, from Linux's /proc; 0 for a process that has ended."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    found = re.search(rf"{'VmHWM' if peak else 'VmRSS'}:\s+(\d+)", status)
    return int(found[1]) // 1024 if found else 0


def report(label: str, figure: object) -> None:
    print(f"{time.strftime('%T')}  {label:<52} {figure}", flush=True)
