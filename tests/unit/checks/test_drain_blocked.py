import pytest

from tests.support.clusters import diagnostics, live, no_reply, reply
from tests.support.trees import control_plane

CHECK = "drain-blocked"


def with_budget(directory, pods, healthy, needed, policy=None):
    budget = {"name": "shop/db", "pods": pods, "healthy": healthy, "needed": needed, "unhealthy_policy": policy}
    return live(control_plane(directory), reply(budgets=[budget]))


@pytest.mark.parametrize(
    ("budget", "fires"),
    [((1, 1, 1), True), ((3, 2, 2), True), ((2, 0, 1), True), ((2, 0, 1, "AlwaysAllow"), False), ((0, 0, 1), False)],
)
def test_a_budget_that_allows_no_eviction(tmp_path, budget, fires):
    found = diagnostics(CHECK, with_budget(tmp_path, *budget), target_version="1.34.3")
    assert [(diagnostic.severity, "shop/db" in diagnostic.summary) for diagnostic in found] == [
        ("warning", True)
    ] * fires


def test_without_a_target_nothing_is_drained(tmp_path):
    assert diagnostics(CHECK, with_budget(tmp_path, 1, 1, 1)) == []


@pytest.mark.parametrize("answer", [no_reply(), reply(budgets=None, denied=["budgets"])])
def test_budgets_that_could_not_be_listed_are_unknown(tmp_path, answer):
    [diagnostic] = diagnostics(CHECK, live(control_plane(tmp_path), answer), target_version="1.34.3")
    assert diagnostic.severity == "unknown"
