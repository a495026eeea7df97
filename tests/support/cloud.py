"""A device cloud on this machine, and what every kind of device has to do with a bundle.

As a program it is a target's `submit`: cloud.py HOME [BUNDLE RESULTS]. The bundle goes through a zip, which loses its
modes, into a folder with an awkward name, and runs there with nothing but PATH. HOME/settings.json says how."""
import fcntl
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path


def run_job(words, settings, signal_file):
    """The job is cut off once a test has made the file."""
    job = subprocess.Popen(words, env={"PATH": settings["path"]}, cwd="/", start_new_session=True)
    while job.poll() is None:
        if signal_file.exists():
            signal_file.unlink()
            os.killpg(job.pid, signal.SIGKILL)
        time.sleep(0.02)
    job.wait()


def spoil(fault, home, observations):
    data = observations.read_bytes()
    records = data.split(b"\nrun ")
    if fault == "lose":
        observations.unlink()
    elif fault == "truncate":
        observations.write_bytes(data[:-10])
    elif fault == "flip":
        observations.write_bytes(data.replace(b"ran 1 case", b"ran 2 case", 1))
    elif fault == "drop-record":
        observations.write_bytes(b"\nrun ".join(records[:2] + records[3:]))
    elif fault == "repeat-record":
        observations.write_bytes(b"\nrun ".join(records[:3] + records[2:]))
    elif fault == "crlf":
        observations.write_bytes(data.replace(b"\n", b"\r\n"))
    elif fault == "huge":
        os.truncate(observations, 1 << 33)
    elif fault == "earlier":
        shutil.copy(home / "results-0", observations)
    elif fault == "link":
        observations.rename(home / "elsewhere")
        observations.symlink_to(home / "elsewhere")
    elif fault == "linked-directory":
        (home / "outside").mkdir(exist_ok=True)
        observations.rename(home / "outside/observations")
        (observations.parent / "logs").symlink_to(home / "outside")
    elif fault == "fifo":
        observations.unlink()
        os.mkfifo(observations)
    elif fault == "copy":
        (observations.parent / "again").mkdir()
        (observations.parent / "again/observations").write_bytes(data)


def submit(home, bundle, results):
    settings = json.loads((home / "settings.json").read_text())
    with open(home / "jobs", "a+") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        log.seek(0)
        number = len(log.readlines())
        log.write(f"{bundle.name}\n")
    fault = settings["faults"][min(number, len(settings["faults"]) - 1)]
    if fault == "never":
        time.sleep(600)
    while fault == "wait-for-another" and len((home / "jobs").read_text().split()) < 2:
        time.sleep(0.02)
    device = home / f"job {number}" / "it's $here [é]"
    shutil.unpack_archive(shutil.make_archive(home / f"upload-{number}", "zip", bundle), device)
    script = settings["script"]
    if (device / f"build.{script}").exists() and fault != "no-build":
        checkout = home / "the checkout"
        subprocess.run([*settings["shell"], device / f"build.{script}", checkout, home / "out dir"], check=True)
    observations = results / "device/logs/observations"
    run_job([*settings["shell"], device / f"run.{script}", observations.parent], settings, home / "cut")
    shutil.copy(observations, home / f"results-{number}")
    spoil(fault, home, observations)
    return fault == "status"


class Cloud:
    def __init__(self, project, shell=("sh",), path=os.environ["PATH"], script="sh"):
        self.project = project
        self.home = project.outside / "cloud"
        self.home.mkdir(exist_ok=True)
        self.settings = {"shell": [str(word) for word in shell], "path": str(path), "script": script}
        self.behave()

    def behave(self, *faults):
        """Each job has the next of the faults, and the last one stays."""
        (self.home / "settings.json").write_text(json.dumps({**self.settings, "faults": faults or ["none"]}))
        (self.home / "jobs").write_text("")
        for job in self.home.glob("job *"):
            shutil.rmtree(job)

    def target(self, name="a", **more):
        submit = shlex.join([sys.executable, "-S", __file__, str(self.home)])
        return {
            "name": name,
            "transport": "batch",
            "submit": f'{submit} "$UNSKIP_BUNDLE" "$UNSKIP_RESULTS"',
            "env": [f"TARGET={name}", f"SDK={self.project.sdk}"],
            **({"os": "windows"} if self.settings["script"] == "ps1" else {}),
            **more,
        }

    def jobs(self):
        return (self.home / "jobs").read_text().split()

    def trips(self):
        return len({job.split("-")[0] for job in self.jobs()})

    def run_exported(self, directory):
        bundles = json.loads((directory / "bundles.json").read_text())
        for bundle in bundles:
            submit(self.home, directory / bundle["name"], directory / "results" / bundle["name"])
        return bundles

    def sweep_exported(self, *flags, projects=None):
        """`export`, and `import` until it is done. Gives the findings."""
        directory = self.project.outside / "exported"
        done = self.project.unskip("export", directory, *flags)
        while self.run_exported(directory):
            project = next(projects) if projects else self.project
            done = project.unskip("import", directory, "--format", "json", *(f for f in flags if f != "--fresh"))
        return json.loads(done.stdout)["findings"]


# Each way in which a test can end, and each way in which a device has to find a workaround's tests.
EVERY_KIND = """
    TEST(S, DISABLED_Passes) { Check(0); }
    TEST(S, DISABLED_Fails) { Check(1); }
    TEST(S, DISABLED_Crashes) { abort(); }
    TEST(Stuck, DISABLED_Hangs) { Check(0); pause(); }
    TEST(S, DISABLED_ChecksNothing) {}
    TEST(Unsteady, DISABLED_FailsOnce) { Check(Count("once") == 1); }
    TEST(S, DiesAsItStands) { abort(); }
    TEST(S, Skipped) {
      GTEST_SKIP() << "wrong result";
      Check(0);
    }
    TEST(S, Loose) { Check(0.0213, QDQTolerance(0.1f)); }
    TEST(S, Default) { Check(0.001, QDQTolerance(0.05f)); }
    TEST(S, Tight) { Check(0.0195, QDQTolerance(0.02f)); }
    class P : public testing::TestWithParam<int> {};
    TEST_P(P, Shared) { Check(0.01 * GetParam(), QDQTolerance(0.3f)); }
    INSTANTIATE_TEST_SUITE_P(On, P, testing::Values(1, 3));
    class Q : public testing::TestWithParam<int> {};
    TEST_P(Q, Sound) { Check(0); }
    INSTANTIATE_TEST_SUITE_P(DISABLED_Off, Q, testing::Values(1, 2));
    template <typename T> class Y : public testing::Test {};
    TYPED_TEST_SUITE(Y, testing::Types<int>);
    constexpr float kCoarse = 0.08f;
    static void Coarse(double error, QDQTolerance bound = QDQTolerance(kCoarse)) { Check(error, bound); }
    TYPED_TEST(Y, LooserHelper) { Coarse(0.001, QDQTolerance(0.06f)); }
    template <typename T> struct AbsoluteTolerance { constexpr explicit AbsoluteTolerance(T v) : value(v) {} T value; };
    constexpr AbsoluteTolerance<int> kSteps(9);  // unskip: retry
    TEST(S, OneStep) { EXPECT_LE(1, kSteps.value); }
    TEST(S, ThreeSteps) { EXPECT_LE(3, kSteps.value); }
    """
EVERY_VERDICT = """
    stale needed needed needed unproven flaky stale loose stale needed loose stale unproven stale loose
    """.split()


def assert_every_verdict(found):
    assert [finding["verdict"] for finding in found] == EVERY_VERDICT, [finding["reason"] for finding in found]
    assert [finding["proposed"] for finding in found if finding["verdict"] == "loose"] == [0.0224, 0.0316, 3]


if __name__ == "__main__":
    sys.exit(submit(*map(Path, sys.argv[1:])))
