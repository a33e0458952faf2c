"""Reading package sources, and switching them. tests/live holds these readings to real apt and dnf."""

import random

import pytest

from plugins.module_utils._packaging._dpkg import parse_status
from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._model import codec
from plugins.plugin_utils._model.files import Files
from plugins.plugin_utils._model.packages import Packages
from plugins.plugin_utils._policy.packages.package_source import add_excludes, switch_source
from plugins.plugin_utils._read.packages.locks import move_locks
from plugins.plugin_utils._read.packages.sources import read_sources
from tests.support.packages import LINE, LIST, REPO, SECTION, offer, worker

SOURCES = "/etc/apt/sources.list.d/kubernetes.sources"
MAIN_LIST = "/etc/apt/sources.list"
STANZA = "Types: deb\nURIs: https://pkgs.k8s.io/core:/stable:/v{0}/deb/\nSuites: /\nSigned-By: /etc/k8s-1.33.gpg\n"


def files_of(texts):
    return Files({"/": {"kind": "directory", "names": []}}).with_edits({p: t.encode() for p, t in texts.items()})


def switched(path, text, template=None):
    edits = switch_source(files_of({path: text}), "dnf" if path.endswith(".repo") else "apt", "1.34", template)
    return {path: content.decode() for path, content in edits.items()}


# Only what is written {0} may change.
SWITCHED = {
    "guide": (LIST, LINE),
    "deb822": (SOURCES, "# was v1.33\r\n" + STANZA.replace("\n", "\r\n")),
    "rpm-and-its-key": (REPO, "\ufeff" + SECTION + "exclude=kubelet-1.33*\n"),
    "local-key": (REPO, "[k8s]\nbaseurl = https://m.example/{0}/\ngpgkey=file:///etc/pki/k8s-1.33.asc\n"),
    "mirror": (MAIN_LIST, "deb https://m.example/kubernetes-new/core/stable/v{0}/deb/ /  # v1.33\n"),
    "address-and-login": (LIST, "deb http://u1.33:p-1.33@10.1.33.4:8081/repository/apt-{0}/ /\n"),
    "minor-in-the-suite": (LIST, "deb [arch=amd64] https://aptly.example/ k8s-{0} main"),
    "cri-o-beside-it": (LIST, "deb https://pkgs.k8s.io/addons:/cri-o:/stable:/v1.33/deb/ /\n" + LINE),
    "commented-out": (LIST, "# " + LINE.format("1.34") + LINE),
    "older-one-stays": (LIST, LINE.format("1.29") + LINE),
    "other-repository": (REPO, "[cri-o]\nbaseurl=https://m.example/isv:/cri-o:/stable:/v1.33/rpm/\n\n" + SECTION),
}
LEFT_ALONE = {
    "already": (LIST, LINE.format("1.33") + LINE.format("1.34")),
    "flat": (LIST, "deb https://m.example/k8s/ ./\n"),
    "snapshot-of-a-patch": (LIST, "deb https://m.example/k8s/1.33.4/ ./\n"),
    "not-kubernetes": (MAIN_LIST, "deb https://m.example/nginx/1.26/ stable main\n"),
    "skipped-by-apt": (LIST + ".save", LINE.format("1.33")),
    "disabled-stanza": (SOURCES, STANZA.format("1.33") + "Enabled: no\n"),
}


@pytest.mark.parametrize(("path", "text"), SWITCHED.values(), ids=SWITCHED)
def test_only_the_minor_changes(path, text):
    assert switched(path, text.format("1.33")) == {path: text.format("1.34")}


@pytest.mark.parametrize(("path", "text"), LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_nothing_to_switch(path, text):
    assert switched(path, text) == {}


NAMED = {
    "keeps-options": (LIST, "deb [a=b] https://p/v1.33/ / # x\n", "deb [a=b] https://m/1.34/ / # x\n"),
    "legacy": (LIST, "deb https://apt.kubernetes.io/ kubernetes-xenial main\n", "deb https://m/1.34/ /\n"),
    "keeps-the-layout": (LIST, "deb https://p/1.33 stable main\n", "deb https://m/1.34/ stable main\n"),
    "deb822": (SOURCES, STANZA.format("1.33"), STANZA.replace("pkgs.k8s.io/core:/stable:/v{0}/deb", "m/1.34")),
    "rpm": (REPO, SECTION.format("1.33"), SECTION.replace("pkgs.k8s.io/core:/stable:/v{0}/rpm", "m/1.34")),
    "mirror-list": (REPO, "[k]\nmirrorlist = https://p/l\ngpgcheck=1\n", "[k]\nbaseurl=https://m/1.34/\ngpgcheck=1\n"),
}


@pytest.mark.parametrize(("path", "old", "new"), NAMED.values(), ids=NAMED)
def test_a_named_source_replaces_todays_once(path, old, new):
    assert switched(path, old, "https://m/{minor}/") == {path: new}
    assert switched(path, new, "https://m/{minor}/") == {}


def test_a_named_source_never_replaces_the_distributions():
    edits = switched(
        MAIN_LIST, "deb https://k8s-mirror.example/debian stable main\n", "deb [a=b] https://m/{minor} x y"
    )
    assert edits == {"/etc/apt/sources.list.d/lockstep-kubernetes.list": "deb [a=b] https://m/1.34 x y\n"}


@pytest.mark.parametrize("template", ["mirror.example", "https://m/{major}/", "https://m/\ndeb x", "https://m/ stable"])
def test_a_named_source_that_is_none_is_refused(template):
    with pytest.raises(BadInput, match="lockstep_package_repository"):
        switched(LIST, LINE.format("1.33"), template)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("gpgcheck=1\r\n\r\n# next\r\n[b]\r\n", "gpgcheck=1\r\nexclude=kubelet kubeadm\r\n\r\n# next\r\n[b]\r\n"),
        ("excludepkgs=kubeadm,\n  cri-tools\n", "excludepkgs=kubeadm,\n  cri-tools kubelet\n"),
        ('exclude="x"', 'exclude="x kubelet kubeadm"'),
        ("exclude=\n", "exclude=kubelet kubeadm\n"),
    ],
)
def test_excludes_are_added_to_what_is_there(old, new):
    head = "[kubernetes]\nbaseurl=https://m/\n"
    assert add_excludes(files_of({REPO: head + old}), ["kubelet", "kubeadm"]) == {REPO: (head + new).encode()}


def test_locks_move_with_their_packages_only():
    listing, toml = "/etc/dnf/locks", "/etc/dnf/versionlock.toml"
    table = '[[packages]]\nname = "{}"\n[[packages.conditions]]\nkey = "evr"\ncomparator = "="\nvalue = "{}"\n'
    files = files_of(
        {
            "/etc/dnf/plugins/versionlock.conf": f"[main]\nlocklist={listing}\n",
            listing: "# why\nkubelet-0:1.33.4-1.*\n!kubelet-0:1.33.5-1.*\nkubelet-exporter-0:1.33.4-1.*\n",
            toml: table.format("bash", "0:5-1") + table.format("kubelet", "0:1.33.4-1"),
        }
    )
    assert move_locks(files, "1.34.3", {"kubelet": "1.34.3-2.1"}) == {
        listing: b"# why\nkubelet-0:1.34.3-*.*\n!kubelet-0:1.33.5-1.*\nkubelet-exporter-0:1.33.4-1.*\n",
        toml: (table.format("bash", "0:5-1") + table.format("kubelet", "0:1.34.3-2.1")).encode(),
    }


def test_the_saved_model_holds_no_login_and_comes_back(tmp_path):
    line = "\ndeb https://me:hunter2@m.example/k8s/v1.33/?sig=hunter2 /\n"
    packages = worker(tmp_path, files={LIST: line}).answered({"1.34": offer("1.34.3-1.1")}).host.node.packages
    assert [(one.minor, one.source.line) for one in packages.repositories] == [("1.33", 2)]
    assert "hunter2" not in repr(packages)
    assert codec.decode(Packages, codec.encode(packages)) == packages


def test_dpkgs_states():
    status = (
        b"Package: kubelet-x\nStatus: install ok installed\nVersion: 9\n\n"
        b"Package: kubectl\nStatus: deinstall ok config-files\nVersion: 1.30.0-1.1\n\n"
        b"Package: kubeadm\nStatus: install reinstreq half-installed\nVersion: 1.33.4-1.1\n\n"
        b"Package: kubelet\nStatus: hold ok installed\nDescription: x\n Version: 2\nVersion: 1.33.4-1.1\n"
    )
    assert parse_status(status, ("kubelet", "kubeadm", "kubectl")) == {
        "kubelet": {"version": "1.33.4-1.1", "held": True, "whole": True},
        "kubeadm": {"version": "1.33.4-1.1", "held": False, "whole": False},
    }


def test_a_damaged_file_is_read_without_error_and_switched_only_in_digits():
    rng = random.Random(1)
    for path, text in SWITCHED.values():
        for _ in range(40):
            chars = list(text.format("1.33"))
            for _ in range(3):
                chars[rng.randrange(len(chars))] = rng.choice('\n\r\t #[]=:"\0é')
            damaged = "".join(chars)
            after = switched(path, damaged).get(path, damaged)
            assert [c for c in after if not c.isdigit()] == [c for c in damaged if not c.isdigit()]
            assert all(entry.source.line for entry in read_sources(files_of({path: after}), "apt").entries)
