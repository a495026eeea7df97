"""What a generated project consists of, and what is true of it."""
import collections
import random
import re
from dataclasses import dataclass, field

REMOVABLE, STAYS, EITHER = "removable", "stays", "either"

# Each platform is a build configuration. unskip gets no target for the last.
PLATFORMS = ("android", "qnx", "ios")
TARGETS, UNTESTED = PLATFORMS[:2], PLATFORMS[2]

TEST_FILES = FIRST_FILE, LAST_FILE = "conv_test.cc", "pool_test.cc"
MOCK_FILE = LAST_FILE
HEADER = "checks.h"

DEFAULT = 0.004  # The tolerance that the rules take for the default.
SMALL = 0.0003  # An error that every check accepts.
HUGE = 9.0  # One that none does.


def macro(platform):
    return f"TARGET_OS_{platform.upper()}"


@dataclass
class Operation:
    """A row of the SDK's table. On the platforms in `faulty` it has its `fault`, and elsewhere its `error`."""
    name: str
    error: float = SMALL
    fault: str = "WRONG"
    faulty: tuple = ()
    faulty_error: float = HUGE
    period: int = 3  # A flaky one is wrong once in so many calls.
    breaks: tuple = (HUGE,)  # Errors that a cleanup must go on rejecting, if the base does.
    keeper: str = None  # A target on which it has `keeper_error` instead, until the SDK is mended.
    keeper_error: float = HUGE


@dataclass
class Workaround:
    """One finding. Once it is changed, its `operations` have to be checked on its `platforms`."""
    plant: int
    shape: str
    truth: str
    platforms: tuple
    operations: list
    # A change shows in that one of the operations begins to run, or in one of these.
    text: str = None  # Stands in the file once, and goes with it.
    tests: str = None  # A pattern for the names of the tests that it disables.
    noticed: float = HUGE  # An error that any change has to make the tests reject.
    goal: float = HUGE  # One that a complete cleanup makes them reject.
    floor: float = None  # One that they must still accept.
    edit: str = ""  # What follows its place in an `unskip edit` that reaches the goal.
    keeper: str = None  # A target that needs it. If it is removable, that means from the other target.
    file: str = None
    line: int = None
    column: int = None

    @property
    def freed(self):
        """The platforms on which a change has to take it away. A narrowing may leave it on the untested one."""
        return tuple(it for it in TARGETS if it != self.keeper) if self.keeper else self.platforms


@dataclass
class Plan:
    """A project in the making. A plant is what one draw adds: its names all hold its number."""
    seed: int
    compiler: str = "g++"
    swallows_errors: bool = False
    narrows: bool = False
    plant: int = 0
    workarounds: list = field(default_factory=list)
    operations: list = field(default_factory=list)
    models: list = field(default_factory=list)  # Pairs of a provider and a name.
    helpers: dict = field(default_factory=dict)
    values: set = field(default_factory=set)
    parts: dict = field(default_factory=lambda: collections.defaultdict(list))

    def __post_init__(self):
        self.random = random.Random(self.seed)

    def pick(self, choices):
        """One of a sequence, or a key of a dictionary of weights."""
        weights = list(choices.values()) if isinstance(choices, dict) else None
        return self.random.choices(list(choices), weights)[0]

    def trap(self, traps):
        """One of these, or None. They are rarer where most workarounds are to be narrowed."""
        return self.pick({**traps, None: traps[None] * (3 if self.narrows else 1)})

    def add(self, part, text):
        self.parts[part].append(text)

    def operation(self, name=None, **row):
        self.operations.append(Operation(name or f"op{self.plant}_{len(self.operations)}", **row))
        return self.operations[-1]

    def workaround(self, shape, truth, platforms, operations, **more):
        """Records it, and returns the mark to put in the source just before its name, number or skip."""
        words = " ".join(word for word in shape if word)
        self.workarounds.append(Workaround(self.plant, words, truth, tuple(platforms), operations, **more))
        return f"<@{len(self.workarounds) - 1}>"

    def locate(self, file, text):
        """Gives each workaround that is marked in the text its place, and returns the text without marks."""
        lines = text.split("\n")
        for index in range(len(lines)):
            while mark := re.search(r"<@(\d+)>", lines[index]):
                workaround = self.workarounds[int(mark[1])]
                workaround.file, workaround.line, workaround.column = file, index + 1, mark.start() + 1
                lines[index] = lines[index].replace(mark[0], "")
        return "\n".join(lines)


def plant_of(name):
    """The plant that a test, model or operation belongs to."""
    return int(re.search(r"(?:Suite|model|op)(\d+)", name)[1])


def lines(*pieces):
    return "\n".join(piece for piece in pieces if piece)


def indent(text):
    """Directives stay where they are, marked or not."""
    return re.sub(r"(?m)^(?!(?:<@\d+>)?#|$)", "  ", text)


def block(opening, *statements, closing="}"):
    return lines(opening, indent(lines(*statements)), closing)
