"""Plants a loosened tolerance: its spelling, what carries it to which helper, who uses it, and what they need."""
from . import comments, guards, helpers, scopes
from .model import (DEFAULT, EITHER, HEADER, MOCK_FILE, PLATFORMS, REMOVABLE, SMALL, STAYS, TARGETS, TEST_FILES,
                    UNTESTED, block, lines, macro)

SPELLINGS = {"constructor": 12, "float": 4, "label": 3, "matcher": 1}
BOUNDS = ("label", "matcher")  # Their rules have no default, so only an excuse makes one a workaround.
CARRIERS = {
    "constructor": {"argument": 5, "variable": 3, "overwritten": 1, "row": 2, "default-argument": 1.5, "wrapper": 4,
                    "static-local": 1, "constant": 3, "header-constant": 1.5},
    "float": {"argument": 3, "variable": 2, "wrapper": 1},
    "label": {"argument": 3, "wrapper": 1},
    "matcher": {"argument": 1},
}
SHARED = ("default-argument", "wrapper", "static-local", "constant", "header-constant")
IN_FUNCTION = ("default-argument", "wrapper", "static-local")
STYLES = {"expect": 5, "reference": 3, "add-failure": 1.5, "predicate": 1}
DEFAULTS = {"rule": 10, "tighter": 1.5, "looser": 1, "loosest": 1, "named-looser": 0.5, "named-loosest": 1,
            "overload": 1, "none": 1}
NEEDS = {"exact": 2, "small": 4, "near-default": 1, "loose": 3}
USERS = {"plain": 1, "macro": 1, "include": 1}

TRAPS = {None: 24, "needed": 3, "flake": 1, "guard": 3, "comment": 1.5, "early-return": 1.5, "negated": 1.5,
         "fails-anyway": 0.7}
HIDDEN_USERS = {"disabled-user": 3, "skipped-user": 3, "uncompiled-user": 3}
FLOAT_EPSILON = 2.0 ** -23


def fresh_value(plan):
    """Four digits, so that it stands in the project once and no value that unskip proposes looks like it."""
    while (digits := plan.random.randrange(4001, 9000)) % 10 == 0 or digits in plan.values:
        continue
    plan.values.add(digits)
    return digits / 1e5


class Tolerance:
    """One draw from each dimension, and the text that they make together."""

    def __init__(self, plan):
        self.plan = plan
        self.suite = f"Suite{plan.plant}"
        self.spelling = plan.pick(SPELLINGS)
        self.carrier = plan.pick(CARRIERS[self.spelling])
        self.trap = self.draw_trap()
        self.file = MOCK_FILE if self.spelling == "matcher" else plan.pick(TEST_FILES)
        forms = guards.ANY if self.carrier == "variable" else guards.SINGLE
        if self.carrier == "overwritten":
            forms = {"if": 1, "or": 2}
        unguarded = self.trap in ("comment", "own-bound")
        self.guard = guards.NO_GUARD if unguarded else guards.draw(plan, forms, self.trap != "guard")
        self.comment_name, self.comment = ("", "") if self.trap == "own-bound" else comments.draw(
            plan, self.trap, self.guard, self.spelling in BOUNDS)
        self.style = {"early-return": "early-return", "negated": "predicate"}.get(self.trap) or plan.pick(STYLES)
        self.place = "header" if self.carrier == "header-constant" else plan.pick(helpers.PLACES)
        self.default = "none" if self.trap == "own-bound" else plan.pick(DEFAULTS)
        if self.spelling == "matcher":
            self.style, self.place, self.default = "expect", "same-file", "none"
        else:
            self.helper = helpers.provide(plan, self.file, self.spelling, self.style, self.place, self.default)
        self.need = "exact" if self.style == "reference" and plan.random.random() < 0.7 else plan.pick(NEEDS)
        self.user = plan.pick({**USERS, "other-file": 3} if self.carrier == "header-constant" else USERS)
        self.namespace, self.enclose = scopes.draw_namespace(plan)
        forms = {"wrapper": scopes.WRAPPERS, "default-argument": scopes.FUNCTIONS}.get(self.carrier)
        self.form = forms and plan.pick(forms)
        # The function stands outside the #if, and only its tests under it.
        self.guards_tests = bool(self.guard.name) and self.carrier in IN_FUNCTION and plan.random.random() < 0.6
        self.values = {branch.directive: fresh_value(plan) for branch in self.guard.holders}
        self.draw_operations()

    def draw_trap(self):
        traps = {**TRAPS, **(HIDDEN_USERS if self.carrier in SHARED else {})}
        if self.carrier == "row":
            traps["row-passed-over"] = 6
        if self.spelling in BOUNDS:
            traps["own-bound"] = 8
        if self.spelling == "matcher":
            del traps["early-return"], traps["negated"]
        if self.carrier == "overwritten":
            traps = {None: 1}
        return self.plan.trap(traps)

    def draw_operations(self):
        """The first user of a shared value needs little. It is the `demanding` one that decides."""
        plan, trap = self.plan, self.trap
        least = min(self.values.values())
        self.error = {"exact": 0.0, "small": SMALL, "near-default": 0.002, "loose": least * 0.3}[self.need]
        self.easy_error = min(self.error, SMALL)
        row = {"error": self.easy_error, "breaks": tuple(value * 1.01 for value in self.values.values())}
        if trap == "negated":
            row = {"error": 2.0, "breaks": tuple(value * 0.99 for value in self.values.values())}
        self.easy = plan.operation(**row) if self.carrier in SHARED else None
        if trap in ("needed", "flake"):
            self.faulty = guards.some_target(plan, self.guard)
        elif trap in HIDDEN_USERS or trap == "row-passed-over":
            self.faulty = PLATFORMS
        else:
            self.faulty = (UNTESTED,) if trap in ("guard", "comment", "early-return", "own-bound") else ()
        if self.faulty:
            value = next((self.values[branch.directive] for branch in self.guard.holders
                          if set(branch.platforms) & set(self.faulty)), least)
            row.update(fault="FLAKY" if trap == "flake" else "WRONG", faulty=self.faulty, faulty_error=value * 0.95)
        elif trap != "negated":
            row.update(faulty=guards.some_target(plan, self.guard), faulty_error=self.error)
        self.demanding = plan.operation(**row)

    def truth(self, branch):
        if self.trap in ("negated", "early-return", "fails-anyway"):
            return STAYS
        truth = self.guard.truth(branch, self.faulty)
        # It is stricter than the helper's default, so it may well be meant.
        stricter = (helpers.DEFAULTS[self.default] or 0) > self.values[branch.directive]
        # No value fails, and only a call that is handed the value shows that it counts.
        unseen = self.style == "reference" and self.need == "exact" and (
            self.spelling == "label" or self.carrier in ("row", "default-argument", "static-local"))
        return EITHER if truth == REMOVABLE and (stricter or unseen or self.carrier == "overwritten") else truth

    def literal(self, value, truth, platforms, role=""):
        """Records a workaround, and spells it."""
        own_default = helpers.DEFAULTS[self.default] or 0
        goal = max(DEFAULT, self.error * 1.1, own_default if own_default < value else 0) * 1.05
        shape = ["tolerance", self.spelling, self.carrier, role, f"helper={self.style}/{self.place}",
                 f"default={self.default}", f"need={self.need}", self.easy and f"user={self.user}", self.guard.name,
                 self.guards_tests and "around-tests", self.namespace, self.form and f"as={self.form}",
                 self.spelling != "matcher" and f"calls={self.helper.form}", self.comment_name,
                 self.trap and f"trap={self.trap}"]
        # `edit` takes the rule's word for the default, and does not see a constant's uses in macros and other files.
        droppable = (self.default == "rule" and self.error < DEFAULT and self.spelling in ("constructor", "float")
                     and not self.carrier.endswith("constant"))
        mark = self.plan.workaround(
            shape, truth, platforms, [self.demanding], text=f"{value}f", noticed=value * 0.99, goal=goal,
            floor=None if self.trap else FLOAT_EPSILON, edit="" if droppable else f"={goal / 1.05:.3g}f")
        return {"constructor": "QDQTolerance({})", "label": "/*tolerance=*/{}"}.get(self.spelling, "{}").format(
            f"{mark}{value}f")

    def value_in(self, branch):
        return self.literal(self.values[branch.directive], self.truth(branch), branch.platforms)

    def call(self, operation, tolerance):
        if self.spelling == "matcher":
            return f"EXPECT_THAT(Error({operation}), testing::FloatNear(0.0f, {tolerance}));"
        return self.helper.call(operation, tolerance, negated=self.trap == "negated")

    def test(self, name, *statements):
        failure = 'EXPECT_TRUE(HasNpu()) << "no device";' if self.trap == "fails-anyway" else ""
        return block(f"TEST({self.suite}, {name}) {{", *statements, failure)

    def in_variable(self):
        kind, name = helpers.type_of(self.spelling), f'"{self.demanding.name}"'
        if self.carrier == "variable":
            plain = f"const {kind} tolerance = {helpers.default_of(self.spelling)};"
            declaration = self.guard.render(
                lambda branch: lines(self.comment, f"const {kind} tolerance = {self.value_in(branch)};"), plain)
            return self.test("Runs", declaration, self.call(name, "tolerance"))
        # The first value counts only where the guard does not overwrite it.
        value, platforms = fresh_value(self.plan), guards.others(*self.guard.platforms)
        hidden = not set(platforms) & set(TARGETS)
        if hidden:
            self.demanding.faulty, self.demanding.faulty_error = platforms, value * 0.95
        self.demanding.breaks += (value * 1.01,)
        first = self.literal(value, STAYS if hidden else EITHER, platforms, "trap=overwritten" if hidden else "first")
        second = self.guard.render(lambda branch: lines(self.comment, f"tolerance = {self.value_in(branch)};"))
        return self.test("Runs", f"{kind} tolerance = {first};", second, self.call(name, "tolerance"))

    def in_table(self, value):
        wanted = "false" if self.trap == "row-passed-over" else "true"
        other = self.plan.operation(error=self.demanding.error).name
        rows = block("const Row rows[] = {", f'{{"{other}", QDQTolerance(), true}},', self.comment,
                     f'{{"{self.demanding.name}", {value}, {wanted}}},', closing="};")
        return self.test("Runs", rows, block("for (const Row& row : rows) {", "if (!row.wanted) continue;",
                                             self.call("row.operation", "row.tolerance")))

    def share(self, value):
        """The definition of a shared value, and a function from an operation's name to a statement that uses it."""
        number = self.plan.plant
        if self.carrier.endswith("constant"):
            return (lines(self.comment, f"const QDQTolerance kWide{number} = {value};"),
                    lambda operation: self.call(operation, f"kWide{number}"))
        if self.carrier == "static-local":
            return (block(f"[[maybe_unused]] inline const Row& Options{number}() {{", self.comment,
                          f'static const Row options{{"", {value}, true}};', "return options;"),
                    lambda operation: self.call(operation, f"Options{number}().tolerance"))
        if self.carrier == "wrapper":
            definition, callee = scopes.function(self.form, f"Run{number}", "const char* operation",
                                                 lines(self.comment, self.call("operation", value)))
        else:
            definition, callee = scopes.function(self.form, f"Run{number}",
                                                 f"const char* operation, QDQTolerance tolerance = {value}",
                                                 self.call("operation", "tolerance"), above=self.comment)
        return definition, lambda operation: f"{callee}({operation});"

    def second_user(self, use):
        plan, name = self.plan, f'"{self.demanding.name}"'
        if self.trap == "disabled-user":
            broken = plan.operation(faulty=PLATFORMS)
            mark = plan.workaround(["name", "TEST", "user-of-tolerance", "trap=fails"], STAYS, PLATFORMS, [broken])
            return self.test(f"{mark}DISABLED_Large", f'ASSERT_LE(Error("{broken.name}"), {DEFAULT}f);', use(name))
        if self.trap == "skipped-user":
            return self.test("Large", 'if (!HasNpu()) GTEST_SKIP() << "no device";', use(name))
        if self.trap == "uncompiled-user":
            return lines(f"#ifdef {macro(UNTESTED)}", self.test("Large", use(name)), "#endif")
        if self.user == "macro":
            definition = " ".join(self.test("name", use("operation")).split())
            return lines(f"#define CASE_{plan.plant}(name, operation) {definition}",
                         f"CASE_{plan.plant}(Large, {name})")
        test = self.test("Large", use(name))
        if self.user == "include":
            plan.add(f"cases{plan.plant}.inc", test)
            return f'#include "cases{plan.plant}.inc"'
        if self.user == "other-file":
            plan.add(TEST_FILES[1 - TEST_FILES.index(self.file)], self.guard.render(lambda _: test))
            return ""
        return test

    def in_branch(self, branch):
        value = self.value_in(branch)
        if self.carrier == "argument":
            return self.test("Runs", self.comment, self.call(f'"{self.demanding.name}"', value))
        if self.carrier == "row":
            return self.in_table(value)
        definition, use = self.share(value)
        if self.carrier == "header-constant":
            self.plan.add(HEADER, definition)
            definition = ""
        return "\n\n".join(filter(None, [definition, self.users(use)]))

    def users(self, use):
        return "\n\n".join(filter(None, [self.test("Small", use(f'"{self.easy.name}"')), self.second_user(use)]))

    def text(self):
        if self.carrier in ("variable", "overwritten"):
            return self.in_variable()
        if not self.guards_tests:
            return self.guard.render(self.in_branch)
        branch, = self.guard.holders
        definition, use = self.share(self.value_in(branch))
        return definition + "\n\n" + self.guard.render(lambda _: self.users(use))


def plant(plan):
    tolerance = Tolerance(plan)
    plan.add(tolerance.file, tolerance.enclose(tolerance.text()))
