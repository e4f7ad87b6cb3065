"""Fixtures for every test: private settings folders, and the public data where it is present."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import pytest
from hypothesis import settings

# The language is fixed as tlpdesk loads.
os.environ["TLPDESK_LANGUAGE"] = "en"

from tlpdesk import Project, location
from tlpdesk.cli.main import main

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TLPDESK_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setattr(location, "_typed", {})


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "corpora").is_dir():
        pytest.skip("the public data is not beside the checkout")
    return folder


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "plant.tlp", scheme="maintenance", user="lead") as made:
        yield made


@pytest.fixture
def write(tmp_path):
    """Makes a file from text, from bytes, or from a list of JSON objects."""

    def make(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return make


@pytest.fixture
def exported(tmp_path):
    """Gives a project's JSONL export as a list of objects."""

    def export(project, **options):
        project.export(tmp_path / "exported.jsonl", **options)
        return list(map(json.loads, (tmp_path / "exported.jsonl").read_text("utf-8").splitlines()))

    return export


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and gives its exit status, output and messages."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        return ended.value.code, *capsys.readouterr()

    return run


class Server:
    """A real PostgreSQL on loopback, with a password."""

    password = "s3cret@/pw"

    def __init__(self, binaries, folder):
        self._binaries, self._folder = binaries, folder
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        (folder / "password").write_text(self.password)
        for path in (folder, folder / "password") if self._user else ():
            shutil.chown(path, self._user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._run(
            "initdb",
            "-U",
            "lead",
            "--pwfile=password",
            "-A",
            "md5",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        )

    def _run(self, program, *arguments):
        command = [self._binaries / program, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        self._run("pg_ctl", "-w", "-l", "log", "-o", options, "start")

    def stop(self):
        """As in a power cut: with no shutdown checkpoint, and no word to the clients."""
        self._run("pg_ctl", "-w", "-m", "immediate", "stop")

    def new_database(self):
        """The one database, emptied."""
        import psycopg

        url = f"postgresql://lead:{quote(self.password, safe='')}@127.0.0.1:{self.port}/postgres"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return url


@pytest.fixture(scope="session")
def server():
    found = [
        *Path("/usr/lib/postgresql").glob("*/bin/initdb"),
        *filter(None, [shutil.which("initdb")]),
    ]
    if not found:
        (pytest.fail if os.environ.get("TLPDESK_REQUIRE_POSTGRES") else pytest.skip)(
            "PostgreSQL is not installed"
        )
    with TemporaryDirectory() as folder:
        started = Server(Path(found[0]).parent, Path(folder))
        started.start()
        yield started
        started.stop()
