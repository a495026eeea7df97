"""Functions that check an operation against a tolerance: how they assert, where they stand, and their default."""
from dataclasses import dataclass

from . import scopes
from .model import DEFAULT, HEADER, TEST_FILES, block, lines

STYLES = {
    "expect": "EXPECT_LE(Error(operation), {limit});",
    "add-failure": 'if (Error(operation) > {limit}) ADD_FAILURE() << "inaccurate";',
    # As in ONNX Runtime, a backend that is as exact as the reference passes at any tolerance.
    "reference": "const float error = Error(operation);\nEXPECT_TRUE(error <= ReferenceError() || error <= {limit});",
    "early-return": "if (!HasNpu()) return;\nEXPECT_LE(Error(operation), {limit});",
    "predicate": "return Error(operation) <= {limit};",
}
PLACES = ("header", "same-file", "other-file")

# The limit of a call without a tolerance. Planted tolerances lie between "looser" and "loosest".
DEFAULTS = {
    "rule": DEFAULT,
    "tighter": 0.001,
    "looser": 0.02,
    "loosest": 0.5,
    "named-looser": 0.02,
    "named-loosest": 0.5,
    "overload": 0.5,
    "none": None,
}

# How a tolerance is spelled decides which rule finds it: QDQTolerance, a helper called RunModel…, or a label.
PREFIXES = {"constructor": "ExpectAccurate", "float": "RunModel", "label": "Compare"}
KEEP = "// unskip: keep this helper's own default"


@dataclass
class Helper:
    name: str
    style: str
    form: str

    def call(self, operation, tolerance=None, negated=False):
        """A statement. Both arguments are C++ expressions."""
        call = f"{self.name}({operation}, {tolerance})" if tolerance else f"{self.name}({operation})"
        if self.style != "predicate":
            return f"{call};"
        return f"EXPECT_{'FALSE' if negated else 'TRUE'}({call});"


def type_of(spelling):
    return "QDQTolerance" if spelling == "constructor" else "float"


def default_of(spelling):
    return "QDQTolerance()" if spelling == "constructor" else f"{DEFAULT}f"


def provide(plan, file, spelling, style, place, default):
    """Such a helper for the tests of that file. Plants that ask for the same one share it."""
    home = {"header": HEADER, "same-file": file, "other-file": TEST_FILES[1 - TEST_FILES.index(file)]}[place]
    key = (spelling, style, place, home, default)
    if key not in plan.helpers:
        form = "function" if place == "other-file" or default == "overload" else plan.pick(scopes.FUNCTIONS)
        plan.helpers[key] = Helper(define(plan, f"{PREFIXES[spelling]}{len(plan.helpers)}", form, *key), style, form)
    return plan.helpers[key]


def define(plan, name, form, spelling, style, place, home, default):
    """Returns the name that calls it."""
    result = "bool" if style == "predicate" else "void"
    kind = type_of(spelling)
    parameters = f"const char* operation, {kind} tolerance"
    body = STYLES[style].format(limit="tolerance.value" if spelling == "constructor" else "tolerance")
    value = f"QDQTolerance({DEFAULTS[default]}f)" if spelling == "constructor" else f"{DEFAULTS[default]}f"
    before, above, initializer, after = "", "", "", ""
    if default == "rule":
        initializer = f" = {default_of(spelling)}"
    elif default.startswith("named"):
        before, initializer = lines(KEEP, f"constexpr {kind} k{name}Default = {value};"), f" = k{name}Default"
    elif default == "overload":
        after = lines(KEEP, f"inline {result} {name}(const char* operation) {{ return {name}(operation, {value}); }}")
    elif default != "none":
        above, initializer = KEEP, f" = {value}"
    if place == "other-file":
        plan.add(HEADER, lines(before, above, f"{result} {name}({parameters}{initializer});", after))
        plan.add(home, block(f"{result} {name}({parameters}) {{", body))
        return name
    definition, callee = scopes.function(form, name, parameters + initializer, body, result, above)
    plan.add(home, lines(before, definition, after))
    return callee
