"""What later sweeps and exported ones cost in device runs, pushes, builds and bytes."""
import json
import re
import time
from pathlib import Path

from bot_checks import Bot
from fake_forge import FakeForge
from project import Project

# How onnxruntime-qnn's Windows runners would be set up.
QNN_SETTINGS = """
builds: [{name: windows, export: true, command: build.ps1}]
targets: [{name: arm64, preset: qnn-windows-arm64, transport: batch, max_minutes: 30}]
suites: [{name: unit, preset: qnn-ep-unit}, {name: models, preset: qnn-ep-windows-models-htp}]
"""
QNN_TESTS = "onnxruntime/test/providers/qnn"


def noted_tests(suite, count, log):
    """Every second one is needed. Each run adds a line to the log."""
    return "".join(
        f'TEST({suite}, DISABLED_T{i}) {{ FILE* log = fopen("{log}", "a"); fputs("{suite}{i % 2}\\n", log); '
        f"fclose(log); usleep(20000); Check({i % 2}); }}\n"
        for i in range(count)
    )


def later_sweeps(scratch):
    project = Project(scratch / "minutes/later/repo")
    forge, log = FakeForge("github", project), project.outside / "ran"
    project.gtest(noted_tests("A", 20, log), bot=forge.settings, policy={"repeats": 10})
    project.write("other.cc", project.read("t.cc").replace("TEST(A", "TEST(B").replace('"A', '"B'))
    build = "; ".join(f'g++ {name}.cc -o "$UNSKIP_BUILD_DIR/{name}" -lgtest -lgtest_main' for name in ("t", "other"))
    project.reconfigure(
        builds=[{"name": "host", "command": build}],
        targets=[{"name": "a", "identify": "echo SDK 2.31"}],
        suites=[{"name": it, "runner": "gtest", "command": [it], "files": [f"{it}.cc"]} for it in ("t", "other")],
    )
    bot = Bot(project, forge)

    def sweep(name=None, text=""):
        if name:
            project.write(name, text)
            project.commit()
        bot.publish()
        log.write_text("")
        bot.run("--state=../state")
        return log.read_text().split()

    first, tip = sweep(), bot.tip()
    yield "test runs after an unrelated commit", len(sweep("README.md")), "<=", 0, f"the first sweep made {len(first)}"
    yield "pushes after it", int(bot.tip() != tip), "<=", 0, ""
    runs = sweep("other.cc", project.read("other.cc") + "int changed;\n")
    yield "runs of needed, program unchanged", runs.count("A1"), "<=", 0, f"{runs.count('B1')} in the changed program"
    forge.stop()


def listed(jobs):
    return [jobs / bundle["name"] for bundle in json.loads((jobs / "bundles.json").read_text())]


def round_trips(scratch):
    project = Project(scratch / "minutes/trips/repo")
    names = [f"m{i}" for i in range(12)]
    target = {"name": "a", "transport": "batch", "max_minutes": 0.25, "env": [f"SDK={project.sdk}"]}
    project.models(*names, targets=[target], policy={"repeats": 5})
    project.mend(*names, script="sleep 0.3")
    project.reconfigure(builds=[{**project.config["builds"][0], "export": True}])
    jobs, bundles, seconds = project.outside / "jobs", [], 0
    project.unskip("export", jobs)
    while listed(jobs):
        bundles.append(len(listed(jobs)))
        for bundle in listed(jobs):
            project.run("sh", bundle / "build.sh", project.path)
            start = time.perf_counter()
            project.run("sh", bundle / "run.sh", bundle / "results")
            seconds += time.perf_counter() - start
        project.unskip("import", jobs)
    yield "exported builds / round trips", project.builds() / len(bundles), "<=", 1, f"trips of {bundles} bundles"

    [(minutes, count)] = re.findall(r"a: (\S+) minutes by .*; (\d+) job", project.unskip("verify", "--plan").stdout)
    ratio = 60 * float(minutes) / seconds
    yield "--plan's minutes, off by a factor of", max(ratio, 1 / ratio), "<=", 1.5, f"{minutes} and {seconds / 60:.2f}"
    project.unskip("export", jobs)
    yield "--plan's jobs, off by", abs(int(count) - len(listed(jobs))), "<=", 0, f"{count} and {len(listed(jobs))}"


def megabytes(paths):
    return sum(path.stat().st_size for path in paths if path.is_file()) / 1e6


def generated_export(scratch, files, others=0):
    project = Project(scratch / f"minutes/export{files}/repo")
    for i in range(files + others):
        prefix = "DISABLED_" * (i < files)
        tests = "".join(f"TEST(S{i}, {prefix}T{n}) {{\n  EXPECT_EQ({n}, {n});\n}}\n" for n in range(10))
        project.write(f"{'swept' if i < files else 'other'}/t{i}.cc", "#include <gtest/gtest.h>\n" + tests)
    project.write(".unskip.yaml", """
        builds: [{name: b, export: true, command: make}]
        targets: [{name: cloud, transport: batch, max_minutes: 30}]
        suites: [{name: unit, runner: gtest, command: [unit], files: ["swept/*"]}]
        """)
    project.commit()
    project.unskip("export", "../jobs")
    return project.outside / "jobs"


def patch_figures(jobs, label, is_swept):
    patches = list(jobs.rglob("changes.patch"))
    files = re.findall(r"(?m)^\+\+\+ b/(.*)", patches[0].read_text(errors="replace"))
    yield f"patches in an export, {label}", len(patches), "<=", 1, f"{len(listed(jobs))} bundles"
    yield "their MB", megabytes(patches), "<=", 1, f"{len(files)} files"
    yield "their files of other programs", sum(not is_swept(name) for name in files), "<=", 0, ""


def exports(scratch, checkout):
    yield from patch_figures(generated_export(scratch, 70, 445), "generated", lambda name: name.startswith("swept/"))
    if checkout and (Path(checkout) / QNN_TESTS).exists():
        project = Project(scratch / "minutes/qnn/start").clone("repo", "--shared", source=checkout)
        project.write("../settings.yaml", QNN_SETTINGS)
        project.unskip("export", "--config=../settings.yaml", "../jobs")
        own = (QNN_TESTS, "onnxruntime/test/util/", "onnxruntime/test/unittest_util/", "cmake/patches/")
        yield from patch_figures(project.outside / "jobs", "the checkout", lambda name: name.startswith(own))
    small, large = (megabytes(generated_export(scratch, files).rglob("*")) for files in (150, 1500))
    yield "export of 15,000 findings, MB", large, "<=", 1000, ""
    yield "that / export of 1,500", large / small, "<=", 11, f"{large:.1f} MB and {small:.1f} MB"


def device_minutes(scratch, checkout):
    yield from later_sweeps(scratch)
    yield from round_trips(scratch)
    yield from exports(scratch, checkout)
