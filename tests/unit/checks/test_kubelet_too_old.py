import pytest

from tests.support.packages import worker

CHECK = "kubelet-too-old"


@pytest.mark.parametrize(
    ("kubelet", "api", "target", "words"),
    [
        ("1.29.4", "1.33.4", None, "is 4 minors behind 1.33, and the skew policy allows 3"),
        ("1.24.1", "1.27.3", None, "is 3 minors behind 1.27, and the skew policy allows 2"),
        ("1.29.4", "1.32.3", "1.33.4", "would be 4 minors behind 1.33, and the skew policy allows 3"),
        ("1.26.4", "1.27.3", "1.28.2", "would be 2 minors behind 1.28, and kubeadm allows 1"),
        ("1.25.4", "1.27.3", "1.27.9", "2 minors behind 1.27, and kubeadm allows 1"),
        ("1.30.1", "1.33.4", None, None),
        ("1.25.4", "1.28.2", None, None),
        ("1.26.4", "1.28.2", "1.29.4", None),
        # The target skips minors, which is another check's finding.
        ("1.26.4", "1.26.4", "1.31.4", None),
        # kubeadm has made this step already.
        ("1.26.4", "1.28.2", "1.28.2", None),
    ],
)
def test_the_limits(tmp_path, kubelet, api, target, words):
    case = worker(tmp_path, kubelet, api=(api,), target_version=target)
    diagnostics = case.verdicts(CHECK)
    assert len(diagnostics) == bool(words)
    for diagnostic in diagnostics:
        assert words in diagnostic.summary
        assert (diagnostic.severity, diagnostic.found, diagnostic.expected) == ("blocker", kubelet, api)
        assert case.verdicts("kubelet-version-drift") == []


def test_the_newest_api_server_sets_the_limit_and_the_oldest_the_goal(tmp_path):
    (diagnostic,) = worker(tmp_path, "1.30.1", api=("1.33.4", "1.34.3")).verdicts(CHECK)
    assert diagnostic.expected == "1.33.4"


def test_before_init_the_target_counts(tmp_path):
    (diagnostic,) = worker(tmp_path, "1.26.4", api=(), joined=False, target_version="1.28.2").verdicts(CHECK)
    assert diagnostic.expected == "1.28.2"
    assert "Drain" not in diagnostic.remedy


def test_a_new_package_does_not_hide_the_old_process(tmp_path):
    (diagnostic,) = worker(tmp_path, running="1.30.1", target_version="1.34.3").verdicts(CHECK)
    assert diagnostic.summary.startswith("the running kubelet 1.30.1")
