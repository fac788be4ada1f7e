"""Resizing beside sharp, serving beside nginx, and memory under many photos and in a backup.

Needs nginx, Node, and sharp where NODE_PATH finds it.
"""

import json
import os
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from harness import Database, Server, Work, database, megabytes, report

PHOTOS = 20
# Noise at three scales stands in for a scene, its detail and a sensor's grain.
DRAW = """
const sharp = require("sharp");
const noise = (width, sigma) => sharp({ create: { width, height: width * 3 / 4, channels: 3, noise: { type: "gaussian", mean: 128, sigma } } })
  .png().toBuffer().then((file) => sharp(file).resize(4000, 3000).raw().toBuffer());
Promise.all([noise(24, 50), noise(400, 12), noise(4000, 4)]).then(async ([scene, detail, grain]) => {
  const pixels = scene.map((value, at) => Math.max(0, Math.min(255, value + detail[at] + grain[at] - 256)));
  for (let n = 0; n < Number(process.argv[1]); n++) {
    await sharp(pixels.fill(n * 12, 0, 900), { raw: { width: 4000, height: 3000, channels: 3 } }).jpeg({ quality: 92 }).toFile(`${n}.jpg`);
  }
});
"""
SHARP = """
const sharp = require("sharp");
sharp.concurrency(1);
sharp.cache(false);
const small = () => sharp(process.argv[1]).resize(Number(process.argv[2])).webp().toBuffer();
small().then(async () => {
  const started = performance.now();
  const { length } = await small();
  console.log(performance.now() - started, length);
});
"""


def node(folder: Path, script: str, *words: object) -> str:
    return subprocess.check_output(["node", "-e", script, *map(str, words)], cwd=folder, text=True)


def upload(server: Server, token: str, data: bytes) -> str:
    with urlopen(Request(f"http://{server.address}/media?name=a", data, {"Authorization": f"Bearer {token}"})) as reply:
        return urlsplit(str(json.load(reply)["url"])).path


def timed(server: Server, path: str) -> tuple[float, int]:
    started = time.monotonic()
    status, body = server.send(path)
    assert status == 200, body
    return (time.monotonic() - started) * 1000, len(body)


def beside_nginx(server: Server, path: str) -> None:
    (server.folder / "file.webp").write_bytes(server.send(path)[1])
    with socket.create_server(("127.0.0.1", 0)) as free:
        peer = copy(server)
        peer.address = f"127.0.0.1:{free.getsockname()[1]}"
    site = f"access_log off; sendfile on; keepalive_requests 1000000; server {{ listen {peer.address}; root .; }}"
    (server.folder / "nginx.conf").write_text(f"daemon off; master_process off; pid pid; events {{}} http {{ {site} }}")
    with subprocess.Popen(["nginx", "-p", server.folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        time.sleep(0.5)
        pairs = [(server.rate(Work([path], "^RIFF")), peer.rate(Work(["/file.webp"], "^RIFF"))) for _ in range(3)]
        nginx.terminate()
    report("a stored size a second: ours, nginx's", [median(column) for column in zip(*pairs, strict=True)])


def peak(db: Database, *words: str) -> int:
    process, most = db.start(*words, PERENE_MEDIA_STORE="media"), 0
    while process.poll() is None:
        most = max(most, megabytes(process, peak=True))
        time.sleep(0.02)
    assert process.returncode == 0
    return most


def run() -> None:
    with database() as db, Server(db, PERENE_MEDIA_STORE="media") as server:
        node(db.folder, DRAW, PHOTOS)
        token = server.sign_in()
        paths = [
            upload(server, token, (db.folder / f"{n}.jpg").read_bytes()).removesuffix(".jpg") for n in range(PHOTOS)
        ]
        for width in (1280, 320):
            rows = [
                (
                    *timed(server, f"{path}-{width}w.webp"),
                    *map(float, node(db.folder, SHARP, f"{n}.jpg", width).split()),
                )
                for n, path in enumerate(paths[:7])
            ]
            report(
                f"to {width} px: our ms, bytes; sharp's", [round(median(column)) for column in zip(*rows, strict=True)]
            )
        with ThreadPoolExecutor(PHOTOS) as pool:
            pending, slowest = [pool.submit(timed, server, f"{path}-2048w.webp") for path in paths], 0.0
            while not all(one.done() for one in pending):
                slowest = max(slowest, timed(server, "/healthz")[0])
                time.sleep(0.02)
            assert all(one.result() for one in pending)
        report("20 at once: peak MB, slowest /healthz ms", [megabytes(server.process, peak=True), round(slowest)])
        beside_nginx(server, f"{paths[0]}-320w.webp")
        for _ in range(25):
            upload(server, token, b"%PDF-1.4\n" + os.urandom(40 << 20))
        with database() as other:
            file = str(db.folder / "backup")
            report(
                "1 GB of files: peak MB of backup, restore", [peak(db, "backup", file), peak(other, "restore", file)]
            )
