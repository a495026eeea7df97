"""How long Chromium takes to open the HTML report of 10,000 findings."""
import statistics

from browser import chromium
from project import Project

COUNT = 10_000
ROUNDS = 5
# The time since the page was asked for, once a frame with its findings has been painted.
PAINTED = """
const done = arguments[0];
requestAnimationFrame(() => setTimeout(() => done([performance.now(), document.getElementById("count").textContent])));
"""


def scanned(scratch):
    project = Project(scratch / "page-scan/repo")
    for i in range(COUNT // 10):
        tests = (
            f"// Fails with QNN SDK 2.{n + i % 25}.\nTEST(F{i}, DISABLED_T{n}) {{\n  Run({n});\n}}\n" for n in range(10)
        )
        project.write(f"test/d{i % 12}/e{i % 100}/f{i}.cc", "".join(tests))
    return project.unskip("scan", "--format", "html").raw


def swept(scratch):
    project = Project(scratch / "page-sweep/repo")
    names = [f"model_{i}" for i in range(COUNT)]
    project.models(*names, mended=names[::2], policy={"repeats": 1})
    project.write("models.cc", project.read("models.cc").replace("entries[2000]", f"entries[{COUNT}]"))
    project.commit()
    return project.unskip("verify", "--format", "html").raw


def opening(scratch, _):
    for make in (scanned, swept):
        path = scratch / f"{make.__name__}.html"
        path.write_bytes(make(scratch))
        times = []
        with chromium(scratch) as browser:
            for _ in range(ROUNDS):
                browser.get("about:blank")
                browser.get(path.as_uri())
                milliseconds, count = browser.execute_async_script(PAINTED)
                assert count == "10,000 of 10,000 findings"
                times.append(milliseconds / 1000)
        detail = f"{path.stat().st_size / 1e6:.1f} MB; the first time, {times[0]:.2f} s"
        yield f"seconds to open 10,000 findings, {make.__name__}", statistics.median(times), "<=", 2, detail
