import pytest

from tests.support.packages import offer, worker

CHECK = "kubelet-version-drift"
CASES = {
    "same": ({}, []),
    "older-minor": ({"kubelet": "1.32.3"}, [("warning", False)]),
    "older-patch": ({"kubelet": "1.33.1"}, [("info", False)]),
    "newer-patch": ({"kubelet": "1.33.7"}, [("info", False)]),
    "upgrade-not-begun": ({"kubelet": "1.32.3", "target_version": "1.34.3"}, [("warning", False)]),
    "control-planes-half-done": ({"api": ("1.34.3", "1.33.4"), "target_version": "1.34.3"}, []),
    "workers-to-do": ({"api": ("1.34.3",), "target_version": "1.34.3"}, [("warning", True)]),
    "patch-done-here": ({"kubelet": "1.33.7", "api": ("1.33.7", "1.33.4"), "target_version": "1.33.7"}, []),
    "before-init": ({"api": (), "joined": False, "target_version": "1.34.3"}, [("warning", True)]),
    "about-to-join-before-an-upgrade": ({"joined": False, "target_version": "1.34.3"}, []),
}


@pytest.mark.parametrize(("host", "expected"), CASES.values(), ids=CASES)
def test_severity_and_whether_it_is_left_unreported(tmp_path, host, expected):
    assert [
        (diagnostic.severity, diagnostic.opt_in) for diagnostic in worker(tmp_path, **host).verdicts(CHECK)
    ] == expected


def test_a_source_that_cannot_mend_drift_blocks_nothing(tmp_path):
    case = worker(tmp_path, "1.32.3").answered({"1.33": offer()})
    (diagnostic,) = case.verdicts(CHECK)
    assert diagnostic.fix is None
    assert case.verdicts("package-unavailable") == []
