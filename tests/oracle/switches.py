"""Plants code that is switched off: disabled tests, suites and instantiations, skips, and compiled-out statements."""
from . import comments, guards, helpers, scopes
from .model import (DEFAULT, EITHER, FIRST_FILE, LAST_FILE, MOCK_FILE, PLATFORMS, REMOVABLE, STAYS, TARGETS,
                    TEST_FILES, UNTESTED, block, indent, lines)

SWITCHES = {"name": 8, "header-twin": 2, "maybe": 3, "suite": 3, "double-prefix": 0.5, "instantiation": 1,
            "skip": 4, "skip-in-setup": 2, "skip-macro": 2, "skip-or-body": 1, "compiled-out": 2,
            "skip-if": 3, "skip-if-block": 2, "skip-if-macro": 2, "skip-if-else": 1, "skip-in-helper": 3}
AT_RUN_TIME = ("skip-if", "skip-if-block", "skip-if-macro", "skip-if-else")
PREFIXED = ("name", "header-twin", "maybe", "suite", "double-prefix", "instantiation")
# Templates are dear to compile, so they are rare.
DECLARATIONS = {"TEST": 20, "TEST_F": 10, "TEST_P": 1, "TYPED_TEST": 1, "TYPED_TEST_P": 0.5}
BODIES = {"expect": 6, "helper": 6, "reference": 3, "add-failure": 1, "mock": 1, "death": 1}

# Traps that the SDK springs on one target, with the names that its table has for them.
FAULTS = {"fails": "WRONG", "crash": "CRASH", "crash-at-exit": "CRASH_AT_EXIT", "exit-0": "EXIT", "flake": "FLAKY",
          "rare-flake": "FLAKY", "needs-earlier": "NEEDS_WARM_UP", "breaks-later": "POISONS", "cold": "NEEDS_CACHE"}
TRAPS = {None: 30, "fails": 3, "crash": 0.5, "crash-at-exit": 0.5, "exit-0": 0.5, "flake": 1.5, "rare-flake": 0.7,
         "needs-earlier": 1.5, "breaks-later": 0.7, "cold": 0.5, "guard": 5, "comment": 3, "early-return": 1.5,
         "setup-only": 1.5}
EXTRA_TRAPS = {"name": {"old-name": 1.5}, "skip": {"unfinished": 2}, "skip-macro": {"never-fires": 4}}
HEADING = "// These next 2 tests fail on iOS."


class Switch:
    """One draw from each dimension, and the text that they make together."""

    def __init__(self, plan):
        self.plan = plan
        self.suite = f"Suite{plan.plant}"
        self.switch = plan.pick(SWITCHES)
        self.trap = plan.trap({**TRAPS, **EXTRA_TRAPS.get(self.switch, {})})
        if self.trap == "comment" and self.switch in ("header-twin", "skip-macro", "skip-or-body", "compiled-out",
                                                      "skip-in-helper", *AT_RUN_TIME):
            self.trap = "guard"
        self.guard = self.draw_guard()
        self.declaration = self.draw_declaration()
        self.body = self.trap if self.trap in ("early-return", "setup-only", "unfinished") else plan.pick(BODIES)
        if self.trap == "breaks-later" and self.body == "mock":
            self.body = "expect"
        self.file = MOCK_FILE if self.body == "mock" else plan.pick(TEST_FILES)
        if self.trap == "breaks-later":
            self.file = FIRST_FILE
        self.comment_name, self.comment = comments.draw(plan, self.trap, self.guard)
        self.comment_place = plan.pick({"above": 3, "inside": 1, "trailing": 1})
        self.namespace, self.enclose = scopes.draw_namespace(plan)
        self.form = self.switch == "skip-in-helper" and plan.pick(scopes.WRAPPERS)
        self.operation = self.draw_operation()
        self.statements = self.draw_statements()

    def draw_guard(self):
        plan, covered = self.plan, self.trap not in ("guard", "never-fires")
        if self.switch == "skip-macro":
            return guards.draw(plan, {"if": 1}, covered)
        if self.switch in AT_RUN_TIME:
            return guards.draw(plan, {"if": 1} if plan.narrows else {"if": 2, "or": 1}, covered)
        if self.switch == "skip-in-helper":
            return guards.draw(plan, guards.SINGLE, covered)
        if self.trap in ("comment", "old-name", "unfinished"):
            return guards.NO_GUARD
        forms = dict(guards.TWO_WAY if self.switch == "compiled-out" else guards.ANY)
        if self.switch in ("header-twin", "maybe", "skip-or-body", "compiled-out"):
            del forms["none"]
        return guards.draw(plan, forms, covered)

    def draw_declaration(self):
        if self.switch == "instantiation":
            return "TEST_P"
        if self.switch == "skip-in-setup":
            return "TEST_F"
        # Templates are registered late, or under a name that a twin would have to repeat.
        simple = self.trap in ("breaks-later", "needs-earlier") or self.switch in ("header-twin", "maybe")
        return self.plan.pick({"TEST": 2, "TEST_F": 1} if simple else DECLARATIONS)

    def draw_operation(self):
        row = {"error": 0.0} if self.body == "reference" else {}
        if self.trap in FAULTS:
            row.update(fault=FAULTS[self.trap], faulty=guards.some_target(self.plan, self.guard))
        elif self.trap:
            row.update(faulty=(UNTESTED,))
        return self.plan.operation(period=12 if self.trap == "rare-flake" else 3, **row)

    def draw_statements(self):
        name = f'"{self.operation.name}"'
        expectation = f"EXPECT_LE(Error({name}), {DEFAULT}f);"
        direct = {
            "expect": expectation,
            "mock": f"MockListener listener;\nEXPECT_CALL(listener, Done());\nNotify(Error({name}), listener);",
            "death": f'const float error = Error({name});\nEXPECT_DEATH(Finish(error), "accurate");',
            "setup-only": lines("ASSERT_TRUE(Init());", block("if (HasNpu()) {", expectation)),
            "unfinished": "",
        }
        if self.body in direct:
            statements = direct[self.body]
        else:
            style = "expect" if self.body == "helper" else self.body
            place = self.plan.pick(helpers.PLACES)
            statements = helpers.provide(self.plan, self.file, "constructor", style, place, "rule").call(name)
            self.body += f"/{place}"
        return lines(statements, "EXPECT_TRUE(HasDisabledName());" if self.trap == "old-name" else "")

    def mark(self, branch, text=None):
        """Records the workaround in that branch of the guard."""
        truth = self.guard.truth(branch, self.operation.faulty)
        if self.trap in ("early-return", "setup-only", "old-name"):
            truth = STAYS
        # A helper that is silent when all is well shows no assertion. And no edit is owed that moves a body.
        elif truth == REMOVABLE and (self.body.startswith("add-failure") or self.switch == "skip-or-body"):
            truth = EITHER
        shape = [self.switch, self.declaration, f"body={self.body}", self.guard.name, self.comment_name,
                 self.namespace, self.form and f"as={self.form}", self.trap and f"trap={self.trap}"]
        tests = rf"{self.suite}\b.*\.Runs" if self.switch in PREFIXED else None
        return self.plan.workaround(shape, truth, branch.platforms, [self.operation], text=text, tests=tests)

    def fixture(self, suite, set_up="ASSERT_TRUE(Init());"):
        if self.declaration == "TEST":
            return ""
        base = "testing::TestWithParam<int>" if self.declaration == "TEST_P" else "testing::Test"
        template = "template <typename T> " if self.declaration.startswith("TYPED") else ""
        return lines(
            block(f"{template}struct {suite} : {base} {{", block("void SetUp() override {", set_up), closing="};"),
            {"TYPED_TEST": f"TYPED_TEST_SUITE({suite}, Types, );",
             "TYPED_TEST_P": f"TYPED_TEST_SUITE_P({suite});"}.get(self.declaration),
        )

    def registration(self, suite, name, instance="All"):
        return {
            "TEST_P": f"INSTANTIATE_TEST_SUITE_P({instance}, {suite}, testing::Values(1, 2));",
            "TYPED_TEST_P": lines(f"REGISTER_TYPED_TEST_SUITE_P({suite}, {name});",
                                  f"INSTANTIATE_TYPED_TEST_SUITE_P(All, {suite}, Types, );"),
        }.get(self.declaration)

    def test(self, suite, name, statements=None, comment=""):
        opening = f"{self.declaration}({suite}, {name}) {{"
        at = {self.comment_place: comment}
        if at.get("trailing"):
            opening += f"  {comment}"
        return lines(at.get("above"), block(opening, at.get("inside"), statements or self.statements))

    def whole(self, suite, name, suite_mark="", name_mark="", comment=""):
        return lines(self.fixture(suite), self.test(suite_mark + suite, name_mark + name, comment=comment),
                     self.registration(suite, name))

    def sibling(self, suite, name, fails):
        """A second disabled test. If it `fails`, then on those platforms."""
        operation = self.plan.operation(faulty=fails)
        shape = [self.switch, self.declaration, "sibling", fails and "trap=" + (self.trap or "fails")]
        mark = self.plan.workaround(shape, STAYS if fails else REMOVABLE, PLATFORMS, [operation])
        suite, name = (mark + suite, name) if self.switch == "suite" else (suite, mark + name)
        return self.test(suite, name, f'EXPECT_LE(Error("{operation.name}"), {DEFAULT}f);')

    def prefixed(self):
        suite, guard, mark = self.suite, self.guard, self.mark
        may_have_sibling = not guard.name and self.declaration in ("TEST", "TEST_F")
        if self.switch == "instantiation":
            return lines(self.fixture(suite), self.test(suite, "Runs"), self.comment, guard.render(
                lambda branch: self.registration(suite, "Runs", f"{mark(branch)}DISABLED_All"),
                self.registration(suite, "Runs")))
        if self.switch == "maybe":
            name = f"Runs{self.plan.plant}"
            return lines(self.fixture(suite), self.comment, guard.render(
                lambda branch: f"#define MAYBE_{name} {mark(branch)}DISABLED_{name}", f"#define MAYBE_{name} {name}"),
                self.test(suite, f"MAYBE_{name}"))
        if self.switch == "header-twin":
            return lines(self.fixture(suite), block(guard.render(
                lambda branch: lines(self.comment, f"{self.declaration}({suite}, {mark(branch)}DISABLED_Runs) {{"),
                f"{self.declaration}({suite}, Runs) {{"), self.statements))
        plain = self.whole(suite, "Runs") if self.plan.random.random() < 0.5 else ""
        if self.switch == "suite":
            text = guard.render(lambda it: self.whole(f"DISABLED_{suite}", "Runs", mark(it), "", self.comment), plain)
            if may_have_sibling and not self.trap:
                text += "\n\n" + self.sibling(f"DISABLED_{suite}", "Also", self.plan.pick([(), TARGETS[1:]]))
            return text
        name = "DISABLED_" * (2 if self.switch == "double-prefix" else 1) + "Runs"
        if may_have_sibling and self.trap == "comment" and self.plan.random.random() < 0.3:
            self.comment_name, self.comment, self.comment_place = "comment=heading", HEADING, "above"
            text = self.whole(suite, name, "", mark(guard.branches[0]), self.comment)
            return text + "\n\n" + self.sibling(suite, "DISABLED_Also", (UNTESTED,))
        return guard.render(lambda branch: self.whole(suite, name, "", mark(branch), self.comment), plain)

    def skip(self, branch):
        reason = f'"wrong sum {self.plan.plant}.{len(self.plan.workarounds)}"'
        if self.switch != "skip-macro":
            return lines(self.comment, f"{self.mark(branch, reason)}GTEST_SKIP() << {reason};")
        name = "LEGACY_SKIP_TEST_ON_ANDROID" if self.trap == "never-fires" else "NPU_SKIP_TEST_ON_{}"
        return lines(self.comment, f"{self.mark(branch, reason)}{name.format(branch.platforms[0].upper())}({reason});")

    def skipped_at_run_time(self):
        """The guard's condition is asked of the SDK, and not of the preprocessor."""
        branch, = self.guard.holders
        condition = " || ".join(f'On("{platform}")' for platform in branch.platforms)
        reason = f'"wrong sum {self.plan.plant}.{len(self.plan.workarounds)}"'
        mark = self.mark(branch, reason)
        skip = f"{mark}GTEST_SKIP() << {reason};"
        if self.switch == "skip-if-else":
            return lines(self.comment, block(f"if ({condition}) {{", skip, closing="} else {"),
                         indent(self.statements), "}")
        return lines(self.comment, {"skip-if": f"if ({condition}) {skip}",
                                    "skip-if-block": block(f"if ({condition}) {{", skip),
                                    "skip-if-macro": f"{mark}SKIP_IF({condition}, {reason});"}[self.switch],
                     self.statements)

    def skipped_in_helper(self):
        """The helper always skips, and only its test stands under the guard."""
        branch, = self.guard.holders
        name = f'"{self.operation.name}"'
        statements = lines("static_cast<void>(operation);", self.skip(branch), self.statements)
        definition, callee = scopes.function(self.form, f"Run{self.plan.plant}", "const char* operation", statements)
        return lines(definition, self.guard.render(lambda _: lines(
            self.fixture(self.suite), self.test(self.suite, "Runs", f"{callee}({name});"),
            self.registration(self.suite, "Runs"))))

    def skipped(self):
        suite, guard = self.suite, self.guard
        if self.switch == "skip-in-helper":
            return self.skipped_in_helper()
        if self.switch == "skip-in-setup":
            return lines(self.fixture(suite, guard.render(self.skip)), self.test(suite, "Runs"))
        if self.switch == "compiled-out":
            excuse = self.comment or f"// Case {self.plan.plant} crashes."
            branch, = guard.holders
            statements = guard.render(lambda _: excuse, self.statements).replace(
                branch.directive, self.mark(branch, excuse) + branch.directive)
        elif self.switch in AT_RUN_TIME:
            statements = self.skipped_at_run_time()
        elif self.switch == "skip-or-body":
            statements = guard.render(self.skip, self.statements)
        elif self.switch == "skip-macro":
            statements = lines(self.skip(guard.holders[0]), self.statements)
        else:
            statements = lines(guard.render(self.skip), self.statements)
        preamble = "ASSERT_TRUE(Init());" if self.trap == "unfinished" or self.plan.random.random() < 0.4 else ""
        return lines(self.fixture(suite), self.test(suite, "Runs", lines(preamble, statements)),
                     self.registration(suite, "Runs"))


def plant(plan):
    switch = Switch(plan)
    name = switch.operation.name
    if switch.trap == "needs-earlier":
        plan.add(switch.file, f'TEST({switch.suite}Earlier, WarmsUp) {{ EXPECT_TRUE(WarmUp("{name}")); }}')
    plan.add(switch.file, switch.enclose(switch.prefixed() if switch.switch in PREFIXED else switch.skipped()))
    later, check = f"{switch.suite}Later", f'{{ EXPECT_FALSE(Poisoned("{name}")); }}'
    if switch.trap == "breaks-later" and switch.switch == "instantiation":
        # Parameterised tests run after all others, so only another of them can come later.
        plan.add(LAST_FILE, lines(f"struct {later} : testing::TestWithParam<int> {{}};",
                                  f"TEST_P({later}, IsClean) {check}",
                                  f"INSTANTIATE_TEST_SUITE_P(All, {later}, testing::Values(1));"))
    elif switch.trap == "breaks-later":
        plan.add(LAST_FILE, f"TEST({later}, IsClean) {check}")


def plant_unbuildable(plan):
    """A test that passes, but whose class is named in a way that no rewrite follows."""
    operation = plan.operation()
    mark = plan.workaround(["name", "TEST", "trap=does-not-compile"], EITHER, PLATFORMS, [operation])
    plan.add(FIRST_FILE, lines(
        f'TEST(Suite{plan.plant}, {mark}DISABLED_Runs) {{ EXPECT_LE(Error("{operation.name}"), {DEFAULT}f); }}',
        "#define CLASS_OF(suite) suite##_DISABLED_Runs_Test",
        f'static_assert(sizeof(CLASS_OF(Suite{plan.plant})) > 0, "");'))


def plant_failing(plan):
    """No workaround: an enabled test that fails on one target."""
    operation = plan.operation(faulty=(plan.pick(TARGETS),))
    plan.add(plan.pick(TEST_FILES),
             f'TEST(Suite{plan.plant}, Fails) {{ EXPECT_LE(Error("{operation.name}"), {DEFAULT}f); }}')
