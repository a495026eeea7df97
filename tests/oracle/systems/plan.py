"""What holds for a whole project, and how a test is planted in it."""
from dataclasses import dataclass, field

from ..dialects import Dialect
from ..model import Plan, lines

HERE = ("here",)
TESTS, MORE_TESTS, SCRIPT = "tests/ops_test.cc", "tests/more_test.cc", "ci.sh"
ON_PURPOSE = "on-purpose"  # In the shape of a workaround whose test passes, and must not run all the same.

EXCUSES = {
    "": 6,
    "// Wrong result since the rewrite of the planner.": 3,
    "// FIXME: off by one, see issue 12.": 2,
    "// Fails on QNN SDK 2.17.": 2,
    "// Fails on empty input.": 1,
    "// Fails on reconnect.": 1,
    "// Crashes on self-assignment.": 1,
    "// Broken in the conv lowering since the refactoring.": 1,
}


@dataclass
class SystemPlan(Plan):
    system: str = "cmake"
    dialect: Dialect = None
    one_by_one: bool = False  # CTest has a test for each of the program's.
    presets: bool = False
    defaults_to_release: bool = False
    has_settings: bool = False  # A .unskip.yaml, which says nothing of builds.
    other_compiler: str = None  # Its CI has a job with that one too.
    enabled: list = field(default_factory=list)  # The operations that its own command runs as it stands.

    @property
    def cmake(self):
        return self.system == "cmake"

    def op(self, fault=None, suffix="", **row):
        return self.operation(f"op{self.plant}{suffix}", **({"fault": fault, "faulty": HERE} if fault else {}), **row)

    def mark(self, shape, truth, operations, text):
        """Records a workaround that is gone once `text` is."""
        return self.workaround([self.system, self.dialect.name, *shape], truth, HERE, operations, text=text)

    def add_enabled(self, operation):
        self.enabled.append(operation)
        self.add(TESTS, self.dialect.test(operation.name))

    def add_off(self, trap, truth, operation, *statements, comment=None, marker=None):
        """A test with a marker. Without a comment it may get one that names no place and no condition."""
        marker = marker or self.dialect.off
        comment = self.pick(EXCUSES) if comment is None else comment
        shape = [marker.strip(" ,*"), trap and f"trap={trap}", comment and f"comment={comment[3:]!r}"]
        mark = self.mark(shape, truth, [operation], self.dialect.heading(operation.name, marker))
        self.add(TESTS, lines(comment, mark + self.dialect.test(operation.name, *statements, marker=marker)))

    def add_ctest(self, operation, *properties, program="tool"):
        """A test of CTest's own, which runs one operation."""
        self.add("ctests", lines(f"add_test(NAME {operation.name} COMMAND {program} {operation.name})",
                                 *(f"set_tests_properties({operation.name} PROPERTIES {it})" for it in properties)))

    def disable_ctest(self, trap, truth, operation, comment="# Broken since the new reader.", condition=None):
        text = f"set_tests_properties({operation.name} PROPERTIES DISABLED TRUE)"
        text = lines(comment, self.mark(["DISABLED", trap and f"trap={trap}"], truth, [operation], text) + text)
        self.add("ctests", lines(f"if({condition})", text, "endif()") if condition else text)
