"""The #if around a workaround: where it is in force, and whether the targets cover that."""
from dataclasses import dataclass

from .model import EITHER, PLATFORMS, REMOVABLE, STAYS, TARGETS, UNTESTED, lines, macro


@dataclass
class Branch:
    directive: str
    platforms: tuple
    holds: bool = True  # Whether a workaround stands in it.
    covered: bool = True


@dataclass
class Guard:
    name: str
    branches: list

    @property
    def holders(self):
        return [branch for branch in self.branches if branch.holds]

    @property
    def platforms(self):
        return tuple(platform for branch in self.holders for platform in branch.platforms)

    def truth(self, branch, faulty):
        """Of the workaround in that branch, if the code fails without it on the `faulty` platforms."""
        if not branch.covered or set(branch.platforms) & set(faulty):
            return STAYS
        return EITHER if faulty else REMOVABLE

    def render(self, workaround, plain=""):
        """The chain, with workaround(branch) in each branch that holds one and `plain` in the others."""
        if not self.name:
            return workaround(self.branches[0])
        branches = self.branches if plain or self.branches[-1].holds else self.branches[:-1]
        return lines(*(lines(it.directive, workaround(it) if it.holds else plain) for it in branches), "#endif")


NO_GUARD = Guard("", [Branch("", PLATFORMS)])
TWO_WAY = {"none": 6, "if": 2, "ifdef": 1, "or": 2, "else": 1, "ifndef": 1}
SINGLE = {**TWO_WAY, "elif": 1}
ANY = {**SINGLE, "twins": 2}
ON_BOTH = ("none", "or", "else", "ifndef")  # The forms that can leave something to narrow.


def either_of(*platforms):
    return " || ".join(f"defined({macro(platform)})" for platform in platforms)


def others(*platforms):
    return tuple(platform for platform in PLATFORMS if platform not in platforms)


def draw(plan, forms, covered=True):
    """A guard of one of these forms. One that is not covered has a branch or a disjunct that no target compiles."""
    if plan.narrows:
        forms = {form: weight * (8 if form in ON_BOTH else 1) for form, weight in forms.items()}
    form = plan.pick({form: weight for form, weight in forms.items() if covered or form not in ("none", "ifndef")})
    first, second = plan.random.sample(TARGETS, 2)
    subject = second if covered else UNTESTED
    if plan.narrows and covered and form in ("else", "ifndef"):
        first = UNTESTED
    if form == "none":
        return NO_GUARD
    if form in ("if", "ifdef"):
        directive = f"#if {either_of(subject)}" if form == "if" else f"#ifdef {macro(subject)}"
        branches = [Branch(directive, (subject,), covered=covered)]
    elif form == "or":
        pair = plan.random.sample((first, subject), 2)
        branches = [Branch(f"#if {either_of(*pair)}", tuple(pair), covered=covered)]
    elif form == "ifndef":
        branches = [Branch(f"#ifndef {macro(first)}", others(first))]
    elif form == "else":
        plain = (first,) if covered else TARGETS
        branches = [Branch(f"#if {either_of(*plain)}", plain, holds=False),
                    Branch("#else", others(*plain), covered=covered)]
    else:
        branches = [Branch(f"#if {either_of(first)}", (first,), holds=form == "twins"),
                    Branch(f"#elif {either_of(subject)}", (subject,), covered=covered)]
    if form != "else":
        branches.append(Branch("#else", others(*(it for branch in branches for it in branch.platforms)), holds=False))
    return Guard(f"guard={form}", branches)


def some_target(plan, guard):
    """One target on which the workaround is in force: a fault there has to be enough to keep it."""
    return (plan.pick([platform for platform in guard.platforms if platform in TARGETS]),)
