"""The comment on a workaround, and whether a target answers to the place that it names."""
from .model import TARGETS

TAGS = dict(zip(TARGETS, (["android", "sm8650"], ["qnx"])))

PLACELESS = {
    "": "",
    "plain": "Case {} fails.",
    "version": "Case {} fails on QNN SDK 2.17.",
    "input": "Case {} fails on large inputs.",
}
COVERED = {
    "android": "Case {} fails on Android.",
    "both": "Case {} fails on Android and QNX.",
    "works-elsewhere": "Case {} fails on QNX, works on iOS.",
    "tagged-chip": "Case {} fails on sm8650.",
}
UNCOVERED = {
    "ios": "Case {} fails on iOS.",
    "android-and-ios": "Case {} fails on Android and on iOS.",
    "windows": "Case {} fails on Windows, works on Android.",
    "unknown-chip": "Case {} fails on qcs6490.",
    "compiler": "Case {} fails with MSVC.",
    "sanitizer": "Case {} fails under TSan.",
    "pointer-size": "Case {} fails on 32-bit builds.",
    "keep": "unskip: keep case {} for the old boards",
}
FLAKY = {"flaky": "Case {} is flaky."}


def draw(plan, trap, guard, excuses=False):
    """A name for the shape, and the comment. Only a workaround without a guard gets one that names a place.

    With `excuses`, there is a comment in any case.
    """
    if trap == "comment":
        choices = UNCOVERED
    elif trap == "rare-flake" or plan.random.random() < 0.01:
        choices = FLAKY
    else:
        choices = COVERED if not guard.name and plan.random.random() < 0.3 else PLACELESS
    name = plan.pick([name for name in choices if name or not excuses])
    return (f"comment={name}", "// " + choices[name].format(plan.plant)) if name else ("", "")
