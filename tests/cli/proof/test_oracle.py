"""A few small projects from the oracle. `make soak` sweeps many."""
import pytest
from oracle import generate, soak
from oracle.check import unwitnessed
from oracle.model import REMOVABLE, STAYS
from oracle.systems import generate as systems
from oracle.systems.traps import possible
from oracle.upgrade import cycle
from oracle.upgrade import generate as upgrade

SIZE = 24


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("oracle")


# The build of seed 6 swallows its errors.
@pytest.mark.slow
@pytest.mark.parametrize("seed, kind", [(2, "cmake-gtest"), (6, soak.MAKE)])
def test_a_sweep_removes_what_is_removable_and_nothing_else(seed, kind, tmp_path, cache):
    trial = soak.try_seed(seed, SIZE, tmp_path, cache, kind=kind)
    line, good = soak.summarize([trial])
    assert good, "\n".join([*trial.report(), line])
    assert trial.outcome.removed


@pytest.mark.slow
def test_the_programs_show_each_wrong_edit(tmp_path, cache):
    trial = soak.try_seed(4, SIZE, tmp_path, cache, audited=STAYS, kind=soak.MAKE)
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


@pytest.mark.slow
def test_a_projects_own_command_shows_each_wrong_edit(tmp_path, cache):
    trial = soak.try_seed(12, SIZE, tmp_path, cache, audited=STAYS, kind="meson-gtest")
    assert unwitnessed(trial.plan, trial.outcome) == []
    assert any("`meson test" in cause for _, causes in trial.outcome.wrong for cause in causes)


def test_ten_seeds_have_each_system_framework_layout_and_trap():
    kinds = {seed: kind for seed, kind in enumerate(soak.KINDS, 1) if kind != soak.MAKE}
    plans = [systems.draw(seed, 200, kind) for seed, kind in kinds.items()]
    assert len({(plan.system, plan.dialect.name) for plan in plans}) == 8
    assert len({(plan.presets, plan.one_by_one) for plan in plans if plan.cmake}) == 4
    assert {it for plan in plans for it in possible(plan)[:3]} == {it for plan in plans for it in possible(plan)}
    for plan in plans:
        files = systems.sources(plan)
        assert files == systems.sources(systems.draw(plan.seed, 200, kinds[plan.seed]))
        assert len({(it.file, it.line) for it in plan.workarounds}) == len(plan.workarounds) == 200
        assert all(files[it.file].count(it.text) == 1 for it in plan.workarounds)
        assert sum(it.truth == REMOVABLE for it in plan.workarounds) > 100


@pytest.mark.slow
def test_the_planted_failures_fail_as_planted_and_the_check_tells_a_right_quarantine(tmp_path, cache):
    trial = cycle.try_seed(2, 10, tmp_path, cache, audited=True)
    assert list(trial.report()) == []
    assert len(trial.plan.failures) == 10


# Seed 3 is a doctest project for two targets.
@pytest.mark.slow
def test_a_quarantine_ends_green_and_is_undone_to_the_byte(tmp_path, cache):
    assert list(cycle.try_seed(3, 12, tmp_path, cache).report()) == []


def test_eight_seeds_plant_each_sort_of_failure_in_under_a_third_of_the_tests():
    plans = [upgrade.draw(seed, 63) for seed in range(1, 9)]
    assert len({(plan.dialect.name, plan.targets) for plan in plans}) == 8
    assert all(len(plan.failures) == 63 < plan.plant / 3 for plan in plans)
    assert {it.row for plan in plans for it in plan.failures} == {
        "drifts", "fails", "crashes", "hangs", "comes and goes", "one instance", "every instance", "model",
        "only after another", "only alone",
    }
