"""One run of a program in kubeadm's place: what is logged, quoted and cleared up."""

import pytest

from plugins.module_utils import _disk
from plugins.module_utils._upgrading import _kubeadm

REASON = """[upgrade] FATAL: the version argument is invalid due to these errors:
\t- There are kubelets in this cluster that are too old that have these versions [v1.30.5]"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(_kubeadm, "LOG", str(tmp_path / "log"))
    monkeypatch.setattr(_kubeadm, "MANIFESTS", str(tmp_path))
    monkeypatch.setattr(_disk, "KUBEADM_TMP", str(tmp_path))
    (tmp_path / "etcd.yaml").touch()
    (tmp_path / "kubeadm-backup-etcd-earlier").mkdir()

    def run_script(script):
        (tmp_path / "kubeadm").write_text(f"#!/bin/sh\ncd {tmp_path}\n{script}")
        (tmp_path / "kubeadm").chmod(0o700)
        return _kubeadm.run([str(tmp_path / "kubeadm"), "upgrade", "apply"])

    return run_script


def test_the_log_is_written_while_it_runs(run):
    assert run("echo begun; timeout 60 sh -c 'until grep -q begun log; do sleep 0.05; done'") is None


def test_the_reason_is_whole_when_the_logs_disk_is_full(run, monkeypatch):
    monkeypatch.setattr(_kubeadm, "LOG", "/dev/full")
    failure = run(f"echo 'I1230 04:01:03.701651    1330 a.go:44] noise\n{REASON}' >&2; exit 1")
    assert failure.startswith(f"kubeadm upgrade apply failed: {REASON}\n")
    assert "No space left on device" in failure


@pytest.mark.parametrize(
    ("then", "said", "left"), [("", "was removed", 1), ("cp kubeadm x; mv x etcd.yaml", "kept", 2)]
)
def test_only_this_runs_copy_is_removed_and_only_if_etcd_was_not_touched(run, tmp_path, then, said, left):
    assert said in run(f"mkdir -p kubeadm-backup-etcd-now/member\n{then}\nexit 1")
    assert len(list(tmp_path.glob("kubeadm-backup-etcd-*"))) == left
    assert (tmp_path / "kubeadm-backup-etcd-earlier").exists()
