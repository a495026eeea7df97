"""What a sweep costs in builds, launches and time."""
import random
import time

from project import ROOT, Project

REPEATS = 10


def mixed_tests(count):
    """Half disabled tests and half tolerances. Of each, about 60% can be cleaned."""
    rng = random.Random(1)
    for i in range(count // 2):
        yield f"TEST(D, DISABLED_T{i}) {{ Check({int(rng.random() < 0.4)}); }}\n"
        yield f"TEST(T, T{i}) {{ Check({rng.choice([0.001, 0.003, 0.007, 0.0195, 0.0199])}, QDQTolerance(0.02f)); }}\n"


def cost(scratch, _):
    project = Project(scratch / "cost/repo")
    launches = project.outside / "launches"
    wrapper = ["sh", "-c", f'printf x >>{launches}; exec "$@"', "sh"]
    project.gtest(
        "".join(mixed_tests(200)),
        policy={"repeats": REPEATS},
        targets=[{"name": name, "wrapper": wrapper} for name in "ab"],
    )
    start = time.perf_counter()
    project.unskip("fix")
    elapsed = time.perf_counter() - start
    ours, builds = len(launches.read_text()), project.builds()

    # The baseline edits, builds and runs one finding at a time, stops at a failure, and searches for no value. Its
    # launches are made on one build with all of the edits; one edit and build is timed.
    findings = project.findings("scan")
    project.unskip("edit", *(f"t.cc:{f['line']}" for f in findings))
    start = time.perf_counter()
    project.run("sh", "-c", project.config["builds"][0]["command"], env={"UNSKIP_BUILD_DIR": str(project.outside)})
    estimate = (time.perf_counter() - start) * len(findings)
    theirs = 0
    for finding in findings * 2:
        for _ in range(REPEATS):
            theirs += 1
            if project.run(
                project.outside / "unit", "--gtest_filter=" + finding["name"].replace("DISABLED_", ""), status=None
            ).returncode:
                break
    yield "builds for 200 findings", builds, "<=", 2, f"{elapsed:.0f} s; 200 builds would take {estimate:.0f} s"
    yield "launches / baseline's", ours / theirs, "<=", 0.25, f"{ours} and {theirs}"


def devices(scratch, _):
    times = []
    for count in (1, 4):
        project = Project(scratch / f"devices{count}/repo")
        project.gtest(
            "".join(f"TEST(S, DISABLED_T{i}) {{ usleep(20000); Check(0); }}\n" for i in range(200)),
            policy={"repeats": REPEATS},
            targets=[{"name": name, "devices": [f"{name}{i}" for i in range(count)]} for name in "ab"],
        )
        start = time.time()
        project.config["builds"][0]["command"] += f" && touch {project.outside}/built"
        project.reconfigure()
        project.unskip("verify")
        times.append(time.time() - max(start, (project.outside / "built").stat().st_mtime))
    one, four = times
    yield "speed of 4 devices / of 1", one / four, ">=", 3, f"{four:.1f} s and {one:.1f} s after the build"


def share(scratch, _):
    """Builds and tests run under a stopwatch. All the rest of the time is unskip's, its launching included."""
    project = Project(scratch / "share/repo")
    stopwatch, clock = str(project.outside / "stopwatch"), project.outside / "clock"
    project.run("cc", "-O2", "-static", "-D_GNU_SOURCE", ROOT / "tests/bench/stopwatch.c", "-o", stopwatch)
    project.gtest(
        "".join(mixed_tests(1000)).replace("{ Check", "{ usleep(1000); Check"),
        policy={"repeats": REPEATS},
        targets=[{"name": "a", "wrapper": [stopwatch, str(clock)]}],
    )
    build = 'g++ t.cc -o "$UNSKIP_BUILD_DIR/unit" -lgtest -lgtest_main'
    project.config["builds"][0]["command"] = f"{stopwatch} {clock} {build}"
    project.reconfigure()
    del project.env["G_SLICE"]
    start = time.perf_counter()
    project.unskip("fix")
    total = time.perf_counter() - start
    theirs = sum(float(line) for line in clock.read_text().split())
    ours = total - theirs
    yield "own time / builds and tests", ours / theirs, "<=", 0.05, f"{ours:.2f} s and {theirs:.1f} s"
