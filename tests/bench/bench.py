"""Measures the ratios that tool/docs/measurements.md states, each against its baseline in the same run."""
import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import history
import minutes
import page
import projects
import size
import sweeps
from project import UNSKIP, Project

SOURCES = (".cc", ".cpp", ".h", ".hpp", ".c", ".cu", ".cuh", ".mm", ".inc")
RIPGREP = ["rg", "-n", "-e", "DISABLED_", "-e", "QDQTolerance", "-e", "broken_tests", "-e", "GTEST_SKIP"]
ROUNDS = 21


def test_text(name, disabled):
    return (
        f"// Tests {name} with a bias.\n"
        + "// Fails on Linux with QNN SDK 2.17.\n" * disabled
        + f"TEST_F(Backend, {'DISABLED_' * disabled}{name}) {{\n  std::vector<float> data = {{1.0f, 2.0f, 3.0f}};\n"
        + f"  Run<uint8_t>(Input({{1, 3}}, data), All, 13{', QDQTolerance(0.005f)' * disabled});\n}}\n\n"
    )


def generate(project, files, with_tables=True):
    """A tree shaped like ONNX Runtime's: a few tests with workarounds, much other code, and large generated tables."""
    rng = random.Random(1)
    table = "".join(f"0x{rng.randrange(256):02x}, " + "\n" * (i % 16 == 15) for i in range(160_000))
    for i in range(files):
        if i % 45 == 0:
            text = "".join(test_text(f"Case{n}", n % 50 == 0) for n in range(200))
        elif i % 26 == 1 and with_tables:
            text = f"const unsigned char table{i}[] = {{\n{table}}};\n"
        else:
            text = "".join(
                f"// Computes step {n}.\nStatus Kernel{i}::Step{n}(const Tensor& input) {{\n"
                f"  return Apply(input.Shape(), {n});\n}}\n"
                for n in range(rng.randrange(20, 200))
            )
        project.write(f"d{i % 30}/e{i % 700}/f{i}.cc", text.encode())


def copy_sources(project, checkout):
    for path in Path(checkout).rglob("*"):
        if path.suffix in SOURCES and path.is_file() and ".git" not in path.parts:
            project.write(path.relative_to(checkout), path.read_bytes())


class Uncached(list):
    """A command that has a new cache directory to write to each time."""


def medians(project, *commands, cwd=None):
    """The commands take turns, so that a busy moment hits all of them."""
    times = [[] for _ in commands]
    for _ in range(ROUNDS + 1):
        for samples, words in zip(times, commands):
            env = dict(project.env)
            if isinstance(words, Uncached):
                env["XDG_CACHE_HOME"] = tempfile.mkdtemp(dir=project.outside)
            with open(project.outside / "output", "wb") as output:
                start = time.perf_counter()
                subprocess.run(
                    words, cwd=cwd or project.path, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                    check=True,
                )
                samples.append(time.perf_counter() - start)
    return [statistics.median(samples[1:]) for samples in times]


def peak_megabytes(project):
    words = [UNSKIP, "scan", "--no-cache"]
    run = subprocess.Popen(words, cwd=project.path, env=project.env, stdout=subprocess.DEVNULL)
    return os.wait4(run.pid, 0)[2].ru_maxrss / 1024


def against_ripgrep(project, label, tree, note):
    scan = [UNSKIP, "scan", "--format", "json"]
    cold, warm, theirs = medians(project, Uncached(scan), scan, RIPGREP, cwd=tree)
    for name, ours, goal in (("first", cold, 3.5), ("second", warm, 1)):
        yield f"{name} scan / ripgrep, {label}", ours / theirs, "<=", goal, f"{ours:.3f} s and {theirs:.3f} s{note}"


def scan_and_hook(scratch, checkout):
    project = Project(scratch / "tree/repo")
    del project.env["G_SLICE"]
    copy_sources(project, checkout) if checkout else generate(project, 5300)
    project.git("config", "gc.auto", "0")
    project.git("config", "core.compression", "1")
    project.commit()
    os.sync()
    project.git("status")
    paths = project.git("ls-files").splitlines()
    size = f"{len(paths)} files, {sum((project.path / path).stat().st_size for path in paths) / 1e6:.0f} MB"
    time.sleep(3)  # the cache hashes files that are younger
    if checkout:
        yield from against_ripgrep(project, "the checkout", checkout, "")
    yield from against_ripgrep(project, "sources alone", project.path, f"; {size}")
    yield "scan's peak memory, MB", peak_megabytes(project), "<=", 200, ""

    candidates = sorted(
        {f["file"] for f in project.findings("scan", "--kind", "disabled-test")},
        key=lambda path: (project.path / path).stat().st_size,
    )
    others = [
        path
        for path in paths
        if b"TEST" not in (project.path / path).read_bytes()[:99999] and (project.path / path).stat().st_size < 30000
    ][:3]
    for label, names in (("no candidate", others), ("three candidates", candidates[len(candidates) // 2 :][:3])):
        for name in names:
            project.write(name, (project.path / name).read_bytes() + b"// changed\n")
        project.git("add", "-u")
        time.sleep(1.1)  # git reads a file again while its time is that of the index
        project.git("status")
        ours, theirs = medians(project, [UNSKIP, "hook"], ["git", "status"])
        yield f"hook / git status, {label}", ours / theirs, "<=", 5, f"{ours:.3f} s and {theirs:.3f} s"
        project.commit()
    shutil.rmtree(project.path)


def growth(scratch, _):
    project = Project(scratch / "growth/tree", git=False)
    del project.env["G_SLICE"]
    for scale in (1, 10):
        generate(Project(project.path / f"files{scale}", git=False), 2000 * scale, with_tables=False)
        project.write(f"one{scale}.cc", "".join(test_text(f"Case{n}", True) for n in range(2000 * scale)).encode())
    for label, name in (("files", "files{}"), ("findings in one file", "one{}.cc")):
        small, large = medians(project, *([UNSKIP, "scan", "--no-cache", name.format(scale)] for scale in (1, 10)))
        yield f"ten times the {label}", large / small, "<=", 12, f"{large:.3f} s and {small:.3f} s"


def history_growth(scratch, _):
    small, large = (history.generate(scratch / f"history{scale}/repo", 100 * scale) for scale in (1, 10))
    times = medians(small, *([UNSKIP, "-C", tree.path, "scan", "--no-cache", "--history"] for tree in (small, large)))
    yield "ten times the files and commits", times[1] / times[0], "<=", 12, f"{times[1]:.3f} s and {times[0]:.3f} s"


def main():
    parts = {
        "scan": scan_and_hook,
        "growth": growth,
        "history": history_growth,
        "page": page.opening,
        "cost": sweeps.cost,
        "devices": sweeps.devices,
        "share": sweeps.share,
        "minutes": minutes.device_minutes,
        "memory": size.memory,
        "entries": size.entries,
        "crowd": size.crowd,
        "projects": projects.cost,
        "planning": projects.planning,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--checkout", help="scan this checkout, and a copy of its C and C++ sources, instead of a generated tree"
    )
    parser.add_argument("parts", nargs="*", help="any of " + ", ".join(parts))
    arguments = parser.parse_args()
    missed = 0
    with tempfile.TemporaryDirectory(prefix="unskip-bench-") as scratch:
        for name in arguments.parts or parts:
            for label, value, relation, goal, detail in parts[name](Path(scratch), arguments.checkout):
                met = value <= goal if relation == "<=" else value >= goal
                missed += not met
                print(f"{'ok  ' if met else 'MISS'} {label:40} {value:7.3g} {relation} {goal:<5} {detail}", flush=True)
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
