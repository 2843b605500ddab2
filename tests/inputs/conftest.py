"""One way to run a job through the command and through Python, and a PostgreSQL server of the tests' own."""

import os
import shutil
import subprocess
import tempfile
from glob import glob
from pathlib import Path

import pytest
from adbc_driver_postgresql import dbapi

import samewise
from tests.inputs.running import CUSTOMERS, Outcome, command, groups_of


@pytest.fixture(params=["command", "python"])
def run(request, tmp_path):
    """Runs `dedupe`, or another job. Either way, a refusal is raised as a `SamewiseError`."""

    def run(*inputs, job="dedupe", out=tmp_path / "run", **options):
        if request.param == "python":
            return Outcome(out, str(getattr(samewise, job)(*inputs, out=out, **options)))
        words = []
        for name, given in options.items():
            for value in given if isinstance(given, list) else [given]:
                words += [f"--{name}"] if value is True else [f"--{name}", value]
        return Outcome(out, command(job, *inputs, "-o", out, *words))

    return run


@pytest.fixture(scope="session")
def clean():
    """The entities of the example file, which every other form of it must give."""
    groups = groups_of(samewise.dedupe(CUSTOMERS).clusters)
    assert 100 < len(groups) < 190
    return groups


@pytest.fixture(scope="session")
def postgres():
    """Empties the database and gives its URL. The server listens only on a socket in its own folder."""
    initdb = shutil.which("initdb") or max(glob("/usr/lib/postgresql/*/bin/initdb"), default=None)  # noqa: PTH207
    if initdb is None:
        pytest.fail("These tests start a PostgreSQL server. Install one, for example: apt-get install postgresql")
    user = "nobody" if os.geteuid() == 0 else None  # the server will not run as root

    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        if user:
            shutil.chown(folder, user)

        def server(program, *arguments):
            line = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(line, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text("p@ss/w:rd%zz")
        server("initdb", "-N", "-E", "UTF8", "--no-locale", "-U", "ann", "-A", "scram-sha-256", "--pwfile", "password")
        server("pg_ctl", "start", "-w", "-l", "log", "-o", f"-k {folder} -c listen_addresses='' -c fsync=off")
        url = f"postgresql://ann:p%40ss%2Fw%3Ard%25zz@/postgres?host={folder}"

        def emptied():
            with dbapi.connect(url, autocommit=True) as connection, connection.cursor() as cursor:
                cursor.execute("DROP SCHEMA public CASCADE")
                cursor.execute("CREATE SCHEMA public")
            return url

        try:
            yield emptied
        finally:
            server("pg_ctl", "stop", "-w", "-m", "immediate")
