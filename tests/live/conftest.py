"""Real servers, each on loopback in the network namespace of `make test-live`, and stopped by its process id."""
import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from project import wait_for
from servers import TOOLS, listening, server


@pytest.fixture(scope="session", autouse=True)
def confined():
    assert [
        name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))
    ] == [], "use `make test-live`"


@contextlib.contextmanager
def public_directory():
    """Servers that drop their rights cannot enter pytest's own directories."""
    path = Path(tempfile.mkdtemp(prefix="unskip-live-"))
    path.chmod(0o755)
    try:
        yield path
    finally:
        shutil.rmtree(path)


@pytest.fixture(scope="session")
def sshd():
    with public_directory() as home:
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / key], check=True)
        Path("/run/sshd").mkdir(exist_ok=True)
        (home / "bin").mkdir()
        (home / "bin/powershell").write_text(
            f'#!/bin/sh\nexport HOME={home} POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off '
            f'DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_ROOT={TOOLS}/powershell/lib/dotnet\n'
            f'exec {TOOLS}/powershell/bin/pwsh "$@"\n'
        )
        (home / "bin/powershell").chmod(0o755)
        (home / "config").write_text(
            f"ListenAddress 127.0.0.1:2222\nHostKey {home}/host\nAuthorizedKeysFile {home}/user.pub\nUsePAM no\n"
            f"StrictModes no\nPasswordAuthentication no\nPidFile none\n"
            f"SetEnv PATH={home}/bin:/usr/bin:/bin HOME={home}\n"
        )
        with server("/usr/sbin/sshd", "-D", "-e", "-f", home / "config", log=home / "log"):
            wait_for(lambda: listening(2222))
            yield {
                "transport": "ssh",
                "devices": ["root@127.0.0.1"],
                "dir": str(home / "the device's files"),
                "options": [
                    "-F",
                    "none",
                    "-p",
                    "2222",
                    "-i",
                    str(home / "user"),
                    "-o",
                    "StrictHostKeyChecking=no",
                    "-o",
                    "UserKnownHostsFile=/dev/null",
                    "-o",
                    "LogLevel=ERROR",
                ],
            }


@pytest.fixture(scope="session")
def slurm_server():
    with public_directory() as home:
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "munge.key").chmod(0o600)
        (home / "slurm.conf").write_text(
            f"""
            ClusterName=test
            SlurmctldHost=localhost
            SlurmUser=root
            AuthInfo=socket={home}/munge.socket
            CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
            ProctrackType=proctrack/linuxproc
            TaskPlugin=task/none
            SelectType=select/cons_tres
            SelectTypeParameters=CR_CPU
            SlurmdParameters=config_overrides
            MpiDefault=none
            ReturnToService=2
            GresTypes=npu
            StateSaveLocation={home}/state
            SlurmdSpoolDir={home}/spool
            SlurmctldPidFile={home}/slurmctld.pid
            SlurmdPidFile={home}/slurmd.pid
            NodeName=localhost CPUs=2 Features=v79 Gres=npu:2
            PartitionName=lab Nodes=localhost Default=YES State=UP
            """.replace(
                "            ", ""
            )
        )
        (home / "gres.conf").write_text("Name=npu Count=2 Flags=CountOnly\n")
        env = {**os.environ, "SLURM_CONF": str(home / "slurm.conf")}
        with contextlib.ExitStack() as stack:
            stack.enter_context(
                server(
                    "munged",
                    "--foreground",
                    "--force",
                    f"--key-file={home}/munge.key",
                    f"--socket={home}/munge.socket",
                    f"--pid-file={home}/munge.pid",
                    f"--seed-file={home}/munge.seed",
                    log=home / "munged.log",
                )
            )
            wait_for((home / "munge.socket").exists)
            for program in ("slurmctld", "slurmd"):
                stack.enter_context(server(program, "-D", log=home / f"{program}.log", env=env))
            wait_for(lambda: b"idle" in subprocess.run(["sinfo", "-h"], env=env, capture_output=True).stdout)
            yield env["SLURM_CONF"]


@pytest.fixture
def slurm(slurm_server, project):
    project.env["SLURM_CONF"] = slurm_server
    return {"transport": "slurm", "partition": "lab", "constraint": "v79", "gres": "npu:1", "slots": 2}


@pytest.fixture(scope="session")
def gitea():
    with public_directory() as home:
        (home / "app.ini").write_text(
            f"""
            RUN_USER = nobody
            WORK_PATH = {home}
            [server]
            HTTP_ADDR = 127.0.0.1
            HTTP_PORT = 3000
            ROOT_URL = http://127.0.0.1:3000/
            DISABLE_SSH = true
            OFFLINE_MODE = true
            [database]
            DB_TYPE = sqlite3
            [security]
            INSTALL_LOCK = true
            [cron.update_checker]
            ENABLED = false
            """.replace(
                "            ", ""
            )
        )
        subprocess.run(["chown", "-R", "nobody", home], check=True)
        command = [
            "setpriv",
            "--reuid=nobody",
            "--regid=nogroup",
            "--clear-groups",
            "env",
            "-C",
            home,
            f"HOME={home}",
            "USER=nobody",
            "PATH=/usr/bin:/bin",
            TOOLS / "gitea/bin/gitea",
            "-c",
            home / "app.ini",
        ]

        def admin(*words):
            return subprocess.run([*command, *words], check=True, capture_output=True, text=True).stdout

        admin("migrate")
        tokens = {}
        for user in ("bot", "lead", "guest"):
            admin(
                "admin",
                "user",
                "create",
                "--username",
                user,
                "--random-password",
                "--email",
                f"{user}@example.org",
                "--must-change-password=false",
            )
            made = admin("admin", "user", "generate-access-token", "-u", user, "--scopes", "all", "--raw")
            tokens[user] = made.split()[-1]
        with server(*command, "web", log=home / "web.log"):
            wait_for(lambda: listening(3000))
            yield tokens
