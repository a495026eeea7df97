"""What every remote transport has to do. A test class mixes these in, and gives a `target` fixture."""
import json
import signal

from project import alive, wait_for

AWKWARD = "a b 'c' \"d\" $(touch x) `e` \\ \\\" * ; & %PATH% {x} é\n2nd line\\"


def remote(project, target, **more):
    """The SDK is test data here, so that it has to be deployed too."""
    project.sdk = project.path / "sdk data"
    return {"targets": [{"name": "a", **target, "env": ["SDK={source}/sdk data", f"AWKWARD={AWKWARD}"], **more}]}


def with_data(project, **suite):
    project.reconfigure(suites=[{**project.config["suites"][0], "data": ["sdk*"], **suite}])


def sweep_many_instances(project, targets):
    """One of two namesakes is enabled, so the run of the whole program has to leave out the other's 700 instances."""
    project.gtest(
        """
        struct Mended : testing::TestWithParam<int> {};
        struct Broken : Mended {};
        std::string Name(const testing::TestParamInfo<int>& info) {
          return std::string(200, 'x') + std::to_string(info.param);
        }
        TEST_P(Mended, DISABLED_Run) { Check(0); }
        TEST_P(Broken, DISABLED_Run) { Check(1); }
        INSTANTIATE_TEST_SUITE_P(All, Mended, testing::Range(0, 3), Name);
        INSTANTIATE_TEST_SUITE_P(All, Broken, testing::Range(0, 700), Name);
        TEST(S, Enabled) { Check(0); }
        """,
        targets=targets,
        policy={"repeats": 1},
    )
    assert project.verdicts("verify") == {"Mended.Run": "stale", "Broken.Run": "needed"}


class RemoteChecks:
    def test_googletest_reports_and_probes_come_back(self, project, target):
        project.gtest(
            """
            TEST(S, DISABLED_Passes) { Check(0); }
            TEST(S, DISABLED_Fails) { Check(1); }
            TEST(S, DISABLED_Crashes) { abort(); }
            TEST(S, DISABLED_ExitsLikeSsh) { exit(255); }
            TEST(S, Steps) { Check(0.02, QDQTolerance(0.1f)); }
            """,
            targets=[{"name": "a", **target, "identify": "echo 'SDK 2.35'"}],
            policy={"repeats": 2},
        )
        found = project.findings("fix")
        assert [f["verdict"] for f in found] == ["stale", "needed", "needed", "needed", "loose"]
        assert found[0]["evidence"][0]["sdk"] == "SDK 2.35"

    def test_a_directory_that_another_test_made_is_gone_for_the_runs_alone(self, project, target):
        project.gtest(
            """
            #include <sys/stat.h>
            TEST(S, Prepares) { mkdir("out", 0777); EXPECT_EQ(1, 1); }
            TEST(S, DISABLED_Depends) { EXPECT_EQ(access("out", F_OK), 0); }
            TEST(S, DISABLED_Free) { EXPECT_EQ(1, 1); }
            """,
            targets=[{"name": "a", **target}],
            policy={"repeats": 1},
        )
        assert project.verdicts("verify") == {"S.Depends": "unproven", "S.Free": "stale"}

    def test_words_arrive_intact(self, project, target):
        name = "it's $(a) model"
        project.models(name, **remote(project, target), policy={"repeats": 1})
        project.mend(name, script=f'printf "%s|" "$1" "$2" "$AWKWARD" >{project.outside}/seen')
        with_data(project, args=[AWKWARD])
        assert project.verdicts("verify") == {name: "stale"}
        assert (project.outside / "seen").read_text() == f"{name}|{AWKWARD}|{AWKWARD}|"

    def sleeper(self, project, target, **policy):
        project.models("a", **remote(project, target, reset=f"touch {project.outside}/reset"), policy=policy)
        project.mend(
            "a",
            script=f"sleep 600 & echo $! >{project.outside}/pid.new; mv {project.outside}/pid.new "
            f"{project.outside}/pid; wait",
        )
        with_data(project)
        return project.outside / "pid"

    def test_a_timeout_ends_the_remote_process(self, project, target):
        pid = self.sleeper(project, target, timeout=3)
        [finding] = project.findings("verify")
        assert finding["verdict"] == "needed" and "timeout" in finding["reason"]
        wait_for(lambda: not alive(pid.read_text()), 10)
        assert (project.outside / "reset").exists()

    def test_an_interrupt_or_a_kill_ends_the_remote_process(self, project, target):
        pid = self.sleeper(project, target)
        for number, status in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
            pid.unlink(missing_ok=True)
            sweep = project.start("verify")
            wait_for(pid.exists)
            sweep.send_signal(number)
            sweep.communicate()
            assert sweep.returncode == status
            wait_for(lambda: not alive(pid.read_text()), 20)

    def test_an_unreachable_device_is_no_test_result(self, project, unreachable):
        project.models("a", mended=["a"], **remote(project, unreachable))
        done = project.unskip("fix", "--format", "json", status=3)
        [finding] = json.loads(done.stdout)["findings"]
        assert finding["verdict"] == "unproven" and "target is down" in finding["reason"]
        assert project.git("branch", "--list", "unskip/*") == ""
        assert "help:" in project.unskip("doctor", "--no-build", status=3).stdout
