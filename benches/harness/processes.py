"""Building programs, running them, and reading what they use."""

import contextlib
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run(*command: str | Path) -> str:
    return subprocess.run(
        [find(command[0]), *command[1:]], check=True, stdout=subprocess.PIPE, text=True, cwd=ROOT
    ).stdout


def find(program: str | Path) -> str:
    if path := shutil.which(program):
        return path
    raise SystemExit(f"{program} is needed; docs/reference/performance.md lists the tools")


def release_binary() -> Path:
    """As it is published."""
    if other := os.environ.get("LINNET_BENCH_BINARY"):
        return Path(other)
    run("cargo", "build", "--quiet", "--profile", "dist", "--locked", "--package", "linnet")
    return ROOT / "target/dist/linnet"


@contextlib.contextmanager
def running(*command: str | Path, env: dict[str, str] | None = None) -> Iterator[int]:
    """Gives the process's id."""
    process = subprocess.Popen(
        [find(command[0]), *command[1:]], env=os.environ | (env or {}), stdout=subprocess.DEVNULL
    )
    try:
        yield process.pid
    finally:
        process.terminate()
        process.wait()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until(is_done: Callable[[], bool], seconds: float = 120) -> float:
    """Returns how long it took."""
    began = time.monotonic()
    while not is_done():
        if time.monotonic() - began > seconds:
            raise SystemExit(f"gave up waiting after {seconds} s")
        time.sleep(0.05)
    return time.monotonic() - began


def wait_for_port(port: int) -> None:
    def is_open() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    # The emulator first copies its data.
    wait_until(is_open, 1800)


def megabytes(pid: int, field: str = "VmRSS") -> float:
    """`VmHWM` is the peak."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def cpu_seconds(pid: int) -> float:
    # The id of a process's CPU clock, as glibc's clock_getcpuclockid makes it.
    return time.clock_gettime(~pid << 3 | 2)


@contextlib.contextmanager
def nginx_server(folder: Path, port: int, directives: str) -> Iterator[None]:
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    (folder / "nginx.conf").write_text(f"""
        daemon off; pid pid; worker_processes auto; events {{}}
        http {{
            access_log off; keepalive_requests 100000000;
            {" ".join(f"{kind}_temp_path .;" for kind in kinds)}
            server {{ {directives} }}
        }}""")
    with running("nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"):
        wait_for_port(port)
        yield
