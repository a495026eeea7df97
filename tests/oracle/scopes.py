"""Namespaces, templates, lambdas and classes around what is planted. None of them changes what is true of it."""
from .model import block, lines

NAMESPACES = {"": 6, "namespace n{}": 2, "namespace n{}::test": 1, "namespace": 1, "inline namespace n{}": 1}
FUNCTIONS = {"function": 4, "namespace": 3, "template": 2, "trailing-type": 1, "lambda": 2}
# These have no place for a default argument, or change what a call without one means.
WRAPPERS = {**FUNCTIONS, "method": 1, "class-template": 1, "overload": 1, "inner-lambda": 1, "returned-lambda": 1,
            "chain": 1}


def draw_namespace(plan):
    """A name for the shape, and a function that puts text into such a namespace."""
    opening = plan.pick(NAMESPACES)
    if not opening:
        return "", lambda text: text
    return ("in=" + opening.format("").replace(" ", "-"),
            lambda text: lines(opening.format(plan.plant) + " {", text, "}  // namespace"))


def function(form, name, parameters, statements, result="void", above=""):
    """A definition in that form, and the name that calls it. The first parameter is `operation`."""
    def define(head, *body, closing="}"):
        return lines(above, block(f"{head} {{", *body, closing=closing))

    head = f"{result} {name}({parameters})"
    inline = "[[maybe_unused]] inline"
    if form == "namespace":
        return lines(f"namespace of_{name} {{", define(f"{inline} {head}", statements), "}"), f"of_{name}::{name}"
    if form == "template":
        return define(f"template <class T = int, int N = sizeof(T)> {head}", statements), name
    if form == "trailing-type":
        return define(f"{inline} auto {name}({parameters}) -> {result}", statements), name
    if form == "lambda":
        return define(f"{inline} const auto {name} = []({parameters})", statements, closing="};"), name
    if form == "method":
        return block(f"struct Of{name} {{", define(f"{head} const", statements), closing="};"), f"Of{name}().{name}"
    if form == "class-template":
        return (block(f"template <class T> struct Of{name} {{", define(f"static {head}", statements), closing="};"),
                f"Of{name}<int>::{name}")
    if form == "inner-lambda":
        return define(f"{inline} {head}", block("const auto run = [&] {", statements, closing="};"), "run();"), name
    if form == "returned-lambda":
        return define(f"{inline} auto {name}()", block(f"return []({parameters}) {{", statements, closing="};")), \
            f"{name}()"
    plain = define(f"{inline} {head}", statements)
    if form == "overload":
        return lines(f"{inline} void {name}(int, int) {{}}", plain), name
    if form == "chain":
        outer = f"{inline} void Via{name}({parameters}) {{ if (operation) {name}(operation); }}"
        return lines(plain, outer), f"Via{name}"
    return plain, name
