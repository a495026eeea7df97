import os
import select
import shutil
import socket
import subprocess
import threading

import pytest
from project import alive, wait_for
from remote_checks import RemoteChecks, remote, sweep_many_instances, with_data
from servers import listening, server

ADBD = shutil.which("adbd", path="/usr/lib/android-sdk/platform-tools:" + os.environ["PATH"])


class TestSsh(RemoteChecks):
    @pytest.fixture
    def target(self, sshd):
        return sshd

    @pytest.fixture
    def unreachable(self, sshd):
        return {**sshd, "options": ["-p", "1", *sshd["options"]]}


class TestWindowsScripts(TestSsh):
    """The scripts for Windows, run by PowerShell on Linux."""

    @pytest.fixture
    def target(self, project, sshd):
        configure = project.configure
        project.configure = lambda build, *rest, **more: configure(
            build
            + ' && cd "$UNSKIP_BUILD_DIR" && for p in unit run; do [ ! -e $p ] || mv $p $p.exe; done',
            *rest,
            **more,
        )
        return {**sshd, "os": "windows"}

    def test_a_whole_run_leaves_out_more_tests_than_a_command_holds(self, project, target):
        sweep_many_instances(project, [{"name": "a", **target}])


class TestSlurm(RemoteChecks):
    @pytest.fixture
    def target(self, slurm, project):
        return {**slurm, "dir": str(project.outside / "shared")}

    @pytest.fixture
    def unreachable(self, slurm):
        return {**slurm, "partition": "nonexistent"}

    def test_a_busy_queue_is_no_test_result(self, project, slurm):
        project.models("a", mended=["a"], targets=[{"name": "a", **slurm, "start_timeout": 1}])
        with server(
            "srun",
            "--exclusive",
            "sh",
            "-c",
            f"touch {project.outside}/busy; exec sleep 100",
            log=project.outside / "log",
            env=project.env,
        ):
            wait_for((project.outside / "busy").exists)
            assert "did not start the job in time" in project.unskip("verify", status=3).stderr
        wait_for(lambda: not project.run("squeue", "-h").stdout)


def deny_vsock():
    """adbd is a root shell without authentication, and a network namespace does not confine its vsock port."""
    import seccomp

    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    rules.add_rule(seccomp.ERRNO(97), "socket", seccomp.Arg(0, seccomp.EQ, socket.AF_VSOCK))
    rules.load()


@pytest.mark.skipif(not ADBD, reason="adbd is not installed; it is in Debian's backports")
class TestAdbd(RemoteChecks):
    @pytest.fixture
    def target(self, project):
        project.env.update(ADB_MDNS="0", ADB_EMU="0", ADB_USB="0")
        with server(
            ADBD, log=project.outside / "adbd.log", env={**project.env, "ADBD_PORT": "5600"}, preexec_fn=deny_vsock
        ), server("adb", "server", "nodaemon", log=project.outside / "adb.log", env=project.env):
            wait_for(lambda: listening(5600) and listening(5037))
            yield {"transport": "adb", "devices": ["127.0.0.1:5600"], "dir": str(project.outside / "phone")}

    @pytest.fixture
    def unreachable(self, target):
        return {**target, "devices": ["127.0.0.1:1"]}


class Cable:
    """Forwards a port to sshd, until it is cut."""

    def __init__(self):
        self.listener, self.ends = socket.create_server(("127.0.0.1", 0)), []
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while True:
            pair = (self.listener.accept()[0], socket.create_connection(("127.0.0.1", 2222)))
            self.ends += pair
            threading.Thread(target=self.forward, args=pair, daemon=True).start()

    @staticmethod
    def forward(one, other):
        with one, other:
            try:
                while data := (source := select.select([one, other], [], [])[0][0]).recv(65536):
                    (other if source is one else one).sendall(data)
            except OSError:
                pass

    def cut(self):
        for end in self.ends:
            try:
                end.shutdown(socket.SHUT_RDWR)
            except OSError:
                pass


def test_a_connection_cut_in_mid_run(project, sshd):
    cable, pid = Cable(), project.outside / "pid"
    project.models("a", **remote(project, {**sshd, "options": ["-p", str(cable.port), *sshd["options"]]}))
    project.mend("a", script=f"[ -e {pid} ] || {{ echo $$ >{pid}; sleep 600; }}")
    with_data(project)
    sweep = project.start("verify")
    wait_for(lambda: pid.exists() and pid.read_text())
    cable.cut()
    # The test might have cut it, and so runs as often as one that may be flaky.
    assert "stale: a: it passed 8 of 8" in sweep.communicate()[0] and sweep.returncode == 0
    wait_for(lambda: not alive(pid.read_text()), 10)
    assert len(cable.ends) == 4, "one shared connection before the cut, and one after"
    wait_for(
        lambda: subprocess.run(
            ["ss", "-Htn", "state", "established", f"dport = {cable.port}"], capture_output=True
        ).stdout
        == b"",
        10,
    )
