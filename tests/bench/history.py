"""Repositories with a long history, for measuring how `scan --history` grows."""
from project import Project

ROUNDS = 4


def source(number, revision):
    """Each revision disables one more test."""
    return "".join(
        f"// Fails with QNN SDK 2.{n}.\n" * (n <= revision)
        + f"TEST(File{number}, {'DISABLED_' * (n <= revision)}Case{n}) {{\n  Run({number}, {n});\n}}\n\n"
        for n in range(20)
    )


def generate(path, files):
    """Each file gets a commit in each round, and the SDK is upgraded every 50 commits. Halfway all files are moved, and
    at the end every tenth is deleted."""
    def put(name, text):
        return f"M 644 inline {name}\ndata {len(text)}\n{text}\n"

    def name(top, number):
        return f"{top}/d{number % 30}/f{number}.cc"

    commits = [put(".unskip.yaml", '{"version": 1, "sdk": {"pin": {"file": "sdk.txt", "pattern": "QNN=(.+)"}}}')]
    for revision in range(ROUNDS):
        top = "old_tests" if revision < ROUNDS // 2 else "tests"
        if revision == ROUNDS // 2:
            commits.append("R old_tests tests\n")
        for number in range(files):
            pin = put("sdk.txt", f"QNN=2.{len(commits) // 50}\n")
            commits.append(put(name(top, number), source(number, revision)) + pin)
    commits += [f"D {name('tests', number)}\n" for number in range(0, files, 10)]

    project = Project(path)
    del project.env["G_SLICE"]
    stream = "".join(
        f"commit refs/heads/main\ncommitter Tester <tester@localhost> {1_600_000_000 + 3600 * i} +0000\ndata 0\n{text}"
        for i, text in enumerate(commits)
    )
    project.git("fast-import", "--quiet", input=stream.encode())
    project.git("checkout", "-q", "-f", "main")
    project.git("repack", "-a", "-d", "-f", "-q")
    return project
