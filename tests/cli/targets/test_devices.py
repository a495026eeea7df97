"""Several devices, and adb, through a stand-in that has the real one's habits."""
import shutil

import pytest
from project import alive, wait_for
from remote_checks import RemoteChecks, remote, sweep_many_instances, with_data

ADB = r"""
    #!/bin/sh
    # A refused connect exits 0. A missing device exits 1, like a failed test. As on old phones, the status is lost and
    # lines end in CR LF.
    state=$(dirname "$0")/..
    [ "$1" != connect ] || { echo "failed to connect to '$2': Connection refused"; exit 0; }
    serial=$2
    shift 4
    [ -e "$state/attached-$serial" ] || { echo "adb: device '$serial' not found" >&2; exit 1; }
    tools=$PATH
    [ ! -d "$state/phone-bin" ] || tools=$state/phone-bin
    case $1 in *tar*) tee "$state/sent.tar" | env PATH="$tools" sh -c "$1"; exit 0 ;; esac
    env ADB_GROUP=$$ PATH="$tools" sh -c "$1" | sed -u 's/$/\r/'
    """


@pytest.fixture
def target(project):
    project.program("adb", ADB)
    for serial in ("one", "two"):
        (project.outside / f"attached-{serial}").touch()
    return {"transport": "adb", "devices": ["one"], "dir": str(project.outside / "phone's disk")}


@pytest.fixture
def unreachable(target):
    return {**target, "devices": ["127.0.0.1:1"]}


class TestAdb(RemoteChecks):
    pass


# Each is a shell, and the only other programs that the device has.
PHONES = {
    "dash": ("dash", None),
    "bash": ("bash", None),
    "busybox": ("busybox", "busybox"),
    "android": ("mksh", "toybox"),
    "android-11": ("mksh", "toybox"),
}
TOOLS = "cat find mkdir mv printf rm setsid sleep tar touch".split()


@pytest.fixture(params=PHONES)
def phone_shell(project, request):
    shell, box = PHONES[request.param]
    programs = project.outside / "phone-bin"
    programs.mkdir()
    (programs / "sh").symlink_to(shutil.which(shell))
    for name in TOOLS:
        (programs / name).symlink_to(shutil.which(box or name))
    if request.param == "android-11":
        # The setsid of toybox 0.8.3 and 0.8.4 always forks, and exits with 0 at once.
        (programs / "setsid").unlink()
        (programs / "setsid").write_text(f'#!/bin/sh\nexec {shutil.which("setsid")} --fork "$@"\n')
        (programs / "setsid").chmod(0o755)


@pytest.mark.slow
def test_how_a_test_ended_comes_back_from_any_shell(project, target, phone_shell):
    scripts = {
        "slow": "sleep 0.2",
        "fails": "sleep 0.2; exit 7",
        "crashes": "kill -SEGV $$",
        "signals_its_group": "trap '' TERM; sleep 0.2; kill -TERM 0",
        "hangs": f"echo $$ >{project.outside}/pid; exec sleep 600",
    }
    project.models(*scripts, **remote(project, target), policy={"repeats": 1, "timeout": 3})
    for name, script in scripts.items():
        project.mend(name, script=script)
    with_data(project)
    found = project.by_name("verify")
    assert [f["verdict"] for f in found.values()] == ["stale", "needed", "needed", "stale", "needed"]
    assert "status 7" in found["fails"]["reason"] and "signal 11" in found["crashes"]["reason"]
    assert "timeout" in found["hangs"]["reason"] and not alive((project.outside / "pid").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("phone_shell", ["android"], indirect=True)
def test_a_whole_run_leaves_out_more_tests_than_a_command_holds(project, target, phone_shell):
    sweep_many_instances(project, [{"name": "a", **target}])


def test_a_setsid_that_starts_nothing_is_no_test_result(project, target):
    project.models("a", mended=["a"], **remote(project, target))
    project.program("setsid", "#!/bin/sh\necho 'setsid: not permitted' >&2\n")
    assert "setsid: not permitted" in project.unskip("verify", status=3).stdout


def test_words_arrive_intact_in_any_shell(project, target, phone_shell):
    RemoteChecks().test_words_arrive_intact(project, target)


def test_a_test_does_not_outlive_its_shell(project, target, phone_shell):
    """adbd, sshd and Slurm all end a session by a signal to the shell's process group, which the test has left."""
    names = ["HUP", "TERM", "KILL"]
    project.models(*names, **remote(project, target), policy={"repeats": 1})
    for name in names:
        pid = project.outside / name
        project.mend(name, script=f"[ -e {pid} ] || {{ sleep 600 & echo $! >{pid}; kill -{name} -$ADB_GROUP; wait; }}")
    with_data(project)
    assert project.verdicts("verify") == dict.fromkeys(names, "stale")
    wait_for(lambda: not any(alive((project.outside / name).read_text()) for name in names), 20)


def test_only_what_changed_is_sent(project, target):
    project.models("a", "b", mended=["a", "b"], **remote(project, target))
    with_data(project)
    sent = project.outside / "sent.tar"
    project.unskip("verify")
    assert "build/run" in project.run("tar", "-tf", sent).stdout
    sent.unlink()
    project.unskip("verify")
    assert not sent.exists()
    (project.sdk / "a").write_text("new")
    (project.sdk / "b").unlink()
    project.commit()
    assert project.verdicts("verify") == {"a": "stale", "b": "needed"}
    # The program carries the stamp of its tree.
    assert project.run("tar", "-tf", sent).stdout.splitlines() == ["build/run", "source/sdk data/a", "manifest"]


def test_the_jobs_of_a_lost_device_move(project, target):
    names = list("abcd")
    project.models(*names, **remote(project, {**target, "devices": ["one", "two"]}))
    project.mend(
        *names, script=f'[ $UNSKIP_DEVICE = one ] || {{ rm {project.outside}/attached-two; kill -9 -$ADB_GROUP; }}'
    )
    with_data(project)
    done = project.unskip("verify")
    assert "goes on without two" in done.stderr and done.stdout.count(": stale") == 4


def test_a_test_that_takes_its_device_down_is_not_tried_until_it_passes(project, target):
    project.models("often", "once", **remote(project, target))
    for name, condition in (("often", "$((run % 2)) = 1"), ("once", "$run = 1")):
        runs = project.outside / f"{name}.runs"
        project.mend(name, script=f"printf x >>{runs}; run=$(wc -c <{runs}); [ ! {condition} ] || kill -9 -$ADB_GROUP")
    with_data(project)
    found = project.by_name("verify")
    assert found["often"]["verdict"] == "unproven" and "the device was lost more than once" in found["often"]["reason"]
    assert found["once"]["verdict"] == "stale"
    assert found["once"]["evidence"][0]["passes"] == project.config["policy"]["flaky_repeats"]


@pytest.mark.parametrize(
    "targets, most",
    [
        ([{"devices": ["x", "y", "z"]}], 3),
        ([{"slots": 2}], 2),
        ([{}, {}], 2),
        ([{"devices": ["x"]}, {"devices": ["x"]}], 1),
    ],
    ids=["devices share the work", "slots", "targets side by side", "one board under two SDKs"],
)
def test_how_many_jobs_run_at_once(project, targets, most):
    names = list("abcdef")
    busy = project.outside / "busy"
    busy.mkdir()
    project.models(
        *names,
        policy={"repeats": 1},
        targets=[{"name": f"t{i}", "env": [f"SDK={project.sdk}"], **more} for i, more in enumerate(targets)],
    )
    project.mend(
        *names,
        script=f"""
        touch {busy}/$$
        for _ in $(seq 300); do
            ls {busy} | wc -l >>{project.outside}/counts
            grep -q {most} {project.outside}/counts && break
            sleep 0.05
        done
        sleep 0.05; rm {busy}/$$""",
    )
    project.unskip("verify")
    assert max(map(int, (project.outside / "counts").read_text().split())) == most


def test_no_trial_leaves_files_in_the_way_of_the_whole_program(project):
    project.gtest(
        """
        TEST(S, Enabled) { usleep(300000); EXPECT_NE(access("left.count", F_OK), 0); }
        TEST(S, DISABLED_Mended) { Count("left"); usleep(300000); Check(0); }
        """,
        targets=[{"name": name, "devices": [f"{name}1", f"{name}2"]} for name in "ab"],
        policy={"repeats": 6},
    )
    finding = project.by_name("verify")["S.Mended"]
    assert (finding["verdict"], [each["passes"] for each in finding["evidence"]]) == ("stale", [6, 6])


def test_devices_of_one_target_have_to_be_alike(project):
    project.models(
        "a", mended=["a"], targets=[{"name": "a", "devices": ["x", "y"], "identify": "echo chip $UNSKIP_DEVICE"}]
    )
    assert "identifies both as" in project.unskip("verify", status=3).stderr


@pytest.mark.parametrize("leaving", [
    'mkdir "$2/below" && touch "$2/below/file" "$2/../beside"',
    'chmod 500 "$2"',
    'rmdir "$2" && ln -s "$SDK" "$2"',
])
def test_each_process_finds_its_temporary_directory_as_new(project, leaving):
    project.models("a")
    project.config["suites"][0]["command"].append("{tmp}")
    project.reconfigure()
    project.mend("a", script=f"""[ "$(stat -c %A "$2")" = drwx------ ] && [ -z "$(ls -A "$2")" ] || exit 1
        [ ! -e "$2/../beside" ] && {leaving} || exit 1""")
    assert project.verdicts("verify") == {"a": "stale"}
    assert (project.sdk / "a").exists()
