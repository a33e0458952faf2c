# SPDX-License-Identifier: GPL-3.0-or-later
"""The target's kubeadm and kubelet reach a real node's cache: from apt, dnf, a URL and an upload."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils._common._process import NodeError
from plugins.module_utils._rehearsal._programs import CACHE
from tests.support import live
from tests.support.enclosure import leftovers, script

pytestmark = pytest.mark.slow

NODE, SITE = "worker1", "http://127.0.0.1:8089"
SOURCES = {
    "apt": {"0.list": "deb [trusted=yes] http://apt.lab/core:/stable:/v1.34/deb/ /\n"},
    "dnf": {"0.repo": "[kubernetes]\nbaseurl=http://apt.lab/rpm/core:/stable:/v1.34/rpm/\ngpgcheck=0\n"},
}
# Whoever reads rpm's database touches its -shm file.
STATE = "find /etc /var/lib/apt /var/lib/dpkg /var/lib/rpm /var/lib/dnf -type f ! -name '*-shm' -printf '%p %T@\\n'"
SERVE = """
systemd-run --collect --unit=binaries python3 -m http.server -b 127.0.0.1 -d /usr/bin 8089
until bash -c ': </dev/tcp/127.0.0.1/8089'; do sleep 0.2; done
"""


@pytest.fixture(scope="module")
def served(new_module_lab):
    lab = new_module_lab(control_planes=0, packages="dnf")
    lab.run(NODE, SERVE)
    return lab


@pytest.fixture
def lab(served):
    yield served
    assert leftovers(served, NODE) == ""
    served.run(NODE, f"umount {CACHE} || :; rm -rf {CACHE}")


def packages(manager, version="1.34.3"):
    source = {"manager": manager, "source_sets": [{}, SOURCES[manager]], "enable": []}
    return {"version": version, "names": ["kubeadm", "kubelet"], "packages": source}


def fetch_file(lab, binary="kubeadm", version="1.33.4", algorithm="sha256", **file):
    """Ask for a kubeadm with the checksum of one of the node's binaries."""
    checksum = f"{algorithm}:{lab.run(NODE, f'{algorithm}sum /usr/bin/{binary}').split()[0]}"
    request = {"version": version, "names": ["kubeadm"], "files": {"kubeadm": {"checksum": checksum, **file}}}
    return lab.call(NODE, "_programs.fetch", request)


@pytest.mark.parametrize("manager", SOURCES)
def test_runs_side_by_side_get_the_packages_binaries_and_leave_the_sources_alone(lab, manager):
    before = lab.run(NODE, STATE)
    lab.node_code(NODE)
    with ThreadPoolExecutor() as pool:
        paths, same = pool.map(lambda _: lab.call(NODE, "_programs.fetch", packages(manager)), range(2))
    said = lab.run(NODE, f"{paths['kubeadm']} version -o short; {paths['kubelet']} --version; stat -c %a {CACHE}")
    assert (said, same) == ("v1.34.3\nKubernetes v1.34.3\n700\n", paths)
    with pytest.raises(NodeError, match=r"kubeadm.* 1\.34\.99"):
        lab.call(NODE, "_programs.fetch", packages(manager, "1.34.99"))
    assert lab.run(NODE, STATE) == before


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"url": f"{SITE}/kubelet"}, "kubelet has the sha256 checksum"),
        ({"url": "http://me:secret@127.0.0.1:8089/gone?secret"}, f"^cannot download {SITE}/gone: status 404$"),
        ({"url": f"{SITE}/kubeadm", "version": "1.34.3"}, "reports the version 1.33.4"),
        ({"url": f"{SITE}/false", "binary": "false"}, "reports no version"),
    ],
)
def test_a_wrong_file_never_enters_the_cache(lab, arguments, reason):
    with pytest.raises(NodeError, match=reason):
        fetch_file(lab, **arguments)
    assert lab.run(NODE, "ls", CACHE) == ""


def test_a_checksum_may_be_the_url_of_a_list(lab):
    lab.run(NODE, "cd /usr/bin && sha256sum kubelet kubeadm >/tmp/sums")
    paths = fetch_file(lab, url=f"{SITE}/kubeadm", checksum="sha256:file:///tmp/sums")
    assert (list(paths), fetch_file(lab)) == (["kubeadm"], paths)


def test_a_file_is_uploaded_only_if_the_cache_lacks_it(lab):
    assert fetch_file(lab) == {}
    lab.run(NODE, "cp /usr/bin/kubeadm /tmp/upload")
    paths = fetch_file(lab, upload="/tmp/upload")
    assert (fetch_file(lab), list(paths), lab.exists(NODE, "/tmp/upload")) == (paths, ["kubeadm"], False)


def test_the_cache_is_bounded_and_works_on_a_noexec_mount_but_not_on_a_full_one(lab):
    lab.run(NODE, f"mkdir -p {CACHE}; mount -t tmpfs -o noexec,size=100m tmpfs {CACHE}")
    with pytest.raises(NodeError, match="less than 512 MiB free"):
        fetch_file(lab, url=f"{SITE}/kubeadm")
    lab.run(NODE, f"mount -o remount,size=1g {CACHE}; cd {CACHE}; mkdir -p partial/kubeadm")
    lab.run(NODE, f"cd {CACHE}; for n in 1 2 3 4 5; do mkdir old$n; touch old$n/kubelet; touch -d @$n old$n; done")
    entry = fetch_file(lab, url=f"{SITE}/kubeadm", algorithm="sha512")["kubeadm"].split("/")[-2]
    assert lab.run(NODE, "ls", CACHE).split() == [entry, "old3", "old4", "old5"]


def test_a_kill_during_the_download_leaves_nothing(lab):
    body = f"""
        from module_utils._rehearsal import _program_sources, _programs
        _program_sources._unpack = lambda *_: print("downloaded", flush=True) or os.kill(os.getpid(), signal.SIGKILL)
        _programs.fetch(json.loads({json.dumps(packages("apt"))!r}))
    """
    path = f"PYTHONPATH={lab.node_code(NODE)}"
    assert lab.attempt(NODE, "env", path, live.PYTHON, "-", stdin=script(body)).stdout == "downloaded\n"
    live.wait_for("the packages to be removed", lambda: not leftovers(lab, NODE))
