import pytest

from plugins.plugin_utils._fixes.diagnostic import Skip
from plugins.plugin_utils._model.base import Source
from plugins.plugin_utils._policy.probes import packages as probes
from tests.support.packages import LINE, LIST, offer, worker

CHECK = "package-unavailable"
CASES = {
    "offered-in-any-revision": ("1.34.3", offer("1.34.2-1.1", "1.34.3-2.1"), None),
    "a-longer-patch-is-another": ("1.34.3", offer("1.34.30-1.1"), "blocker"),
    "a-candidate-is-not-the-release": ("1.34.0", offer("1.34.0~rc.1-1.1"), "blocker"),
    "a-bare-minor-takes-any-patch": ("1.34", offer("1.34.0-1.1"), None),
    "a-bare-minor-needs-some-patch": ("1.34", offer("1.33.4-1.1"), "blocker"),
    "refused": ("1.34.3", offer(error="404 Not Found", certain=True), "blocker"),
    "silent": ("1.34.3", offer(error="Connection timed out"), "unknown"),
    "another-source-has-it": ("1.34.3", offer("1.34.3-1.1", error="404 Not Found", certain=True), None),
}


@pytest.mark.parametrize(("target", "answer", "severity"), CASES.values(), ids=CASES)
def test_what_the_source_answers(tmp_path, target, answer, severity):
    diagnostics = worker(tmp_path, target_version=target).answered({"1.34": answer}).verdicts(CHECK)
    assert [(diagnostic.severity, diagnostic.source) for diagnostic in diagnostics] == (
        [(severity, Source(LIST, 1))] if severity else []
    )


@pytest.mark.parametrize("host", [{}, {"target_version": "1.33.4"}, {"target_version": "1.34.3", "manager": None}])
def test_nothing_is_asked_where_nothing_is_needed(tmp_path, host):
    case = worker(tmp_path, **host)
    assert (probes.needs(case.host), case.verdicts(CHECK)) == ([], [])


def test_no_answer_is_never_a_pass(tmp_path):
    (diagnostic,) = worker(tmp_path / "a", target_version="1.34.3").verdicts(CHECK)
    assert diagnostic.severity == "unknown"
    switched_off = worker(tmp_path / "b", target_version="1.34.3", probe_packages=False)
    assert probes.needs(switched_off.host) == []
    assert switched_off.verdicts(CHECK) == [Skip("lockstep_probe_packages is false")]


def test_each_needed_minor_is_asked_of_its_own_source(tmp_path):
    case = worker(tmp_path, "1.30.1", target_version="1.34.3")
    minors = probes.request(case.host, case.evidence, probes.needs(case.host))["minors"]
    assert {minor: one["source_sets"] for minor, one in minors.items()} == {
        minor: [{"0.list": LINE.format(minor)}] for minor in ("1.33", "1.34")
    }


def test_an_entry_that_stops_apt_is_named_and_not_quoted(tmp_path):
    files = {"/etc/apt/sources.list": "\ndeb https://me:hunter2@mirror.example/debian\n"}
    (diagnostic,) = worker(tmp_path, files=files, target_version="1.34.3").verdicts(CHECK)
    assert (diagnostic.severity, diagnostic.source) == ("blocker", Source("/etc/apt/sources.list", 2))
    assert "hunter2" not in repr(diagnostic)
