"""A few small projects from the oracle. `make soak` sweeps many."""
import pytest
from oracle import generate, soak
from oracle.check import unwitnessed
from oracle.model import REMOVABLE, STAYS

SIZE = 24


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("oracle")


# Both are built with Clang, which is quicker. The build of seed 6 swallows its errors.
@pytest.mark.slow
@pytest.mark.parametrize("seed", [2, 6])
def test_a_sweep_removes_what_is_removable_and_nothing_else(seed, tmp_path, cache):
    trial = soak.try_seed(seed, SIZE, tmp_path, cache)
    line, good = soak.summarize([trial])
    assert good, "\n".join([*trial.report(), line])
    assert trial.outcome.removed


@pytest.mark.slow
def test_the_programs_show_each_wrong_edit(tmp_path, cache):
    trial = soak.try_seed(4, SIZE, tmp_path, cache, audited=STAYS)
    assert unwitnessed(trial.plan, trial.outcome) == []
    assert trial.outcome.wrong
    assert not soak.summarize([trial])[1]


def test_a_seed_gives_one_project_in_which_each_workaround_has_a_line_of_its_own():
    for seed in range(1, 21):
        plan = generate.draw(seed, 200)
        files = generate.sources(plan)
        assert files == generate.sources(generate.draw(seed, 200))
        assert len({(it.file, it.line) for it in plan.workarounds}) == len(plan.workarounds) >= 200
        assert all(files[it.file].count(it.text) == 1 for it in plan.workarounds if it.text and it.truth == STAYS)
    assert {REMOVABLE, STAYS} <= {it.truth for it in plan.workarounds}


def test_a_seed_for_narrowing_has_much_to_narrow_and_traps_on_the_other_target():
    kept = [it for it in generate.draw(1, 400, narrows=True).workarounds if it.keeper]
    assert sum(it.truth == REMOVABLE for it in kept) > 100
    assert sum(it.truth == STAYS and it.operations[0].faulty == it.freed for it in kept) > 10
