"""Real registries and a real containerd: our answer is what a pull then does, and the image steps work."""

import base64
import json

import pytest

from plugins.module_utils._common._process import NodeError
from plugins.plugin_utils._fixes.images import AliasImage, PinImage, PullImage, TagImage
from plugins.plugin_utils._model.options import Options
from plugins.plugin_utils._plan.planner import new_change_set
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._policy.probes import images as probes
from plugins.plugin_utils._read.probes import with_images
from tests.support import registries as r
from tests.support.live import wait_for

NODE = "worker1"
SOCKET = "unix:///run/containerd/containerd.sock"
REGISTRY = 'plugins."io.containerd.grpc.v1.cri".registry'
CERTS = "/etc/containerd/certs.d"
USER, PASSWORD = r.LOGIN
ENCODED = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()


def at(letter, port, rest="public/app:one"):
    return f"{letter}.reg.test:{port}/{rest}"


def hosts(host, text):
    return {f"{CERTS}/{host}/hosts.toml": text}


def mirror(letter, port, scheme="https"):
    return f'[host."{scheme}://{letter}.reg.test:{port}"]\n'


LOGINS = f"""
[{REGISTRY}.configs."b.reg.test:{r.BASIC}".auth]
username = "{USER}"
password = "{PASSWORD}"
[{REGISTRY}.configs."c.reg.test:{r.BASIC}".auth]
username = "{USER}"
password = "wrong"
[{REGISTRY}.configs."b.reg.test:{r.TOKEN}".auth]
auth = "{ENCODED}"
[{REGISTRY}.configs."c.reg.test:{r.TOKEN}".auth]
username = "{USER}"
password = "wrong"
"""
ANYWHERE = {
    at("a", r.OPEN): "pullable",
    at("a", r.OPEN, "public/app:multi"): "pullable",
    at("a", r.OPEN, "public/app:foreign"): "wrong-architecture",
    at("a", r.OPEN, "public/app:partial"): "missing",
    at("a", r.OPEN, "public/app:no-layer"): "missing",
    at("a", r.OPEN, "public/app:no-config"): "missing",
    at("a", r.OPEN, "public/app:none"): "missing",
    at("a", r.OPEN, "public/none:one"): "missing",
    at("a", r.BASIC): "refused",
    at("a", r.TOKEN): "pullable",
    at("a", r.TOKEN, "public/app:none"): "missing",
    at("a", r.TOKEN, "private/app:one"): "refused",
    at("a", r.PRIVATE_CA): "untrusted",
    at("a", r.PLAIN): "unreachable",
    at("a", r.DEAD): "unreachable",
    "nowhere.far.test/public/app:one": "unreachable",
    f"localhost:{r.PLAIN}/public/app:one": "pullable",
}
WITH_LOGINS = {
    at("b", r.BASIC): "pullable",
    at("b", r.BASIC, "public/app:none"): "missing",
    at("c", r.BASIC): "refused",
    at("b", r.TOKEN, "private/app:one"): "pullable",
    at("c", r.TOKEN, "private/app:one"): "refused",
}
MIRRORS = f"""
[{REGISTRY}.mirrors."cached.far.test"]
endpoint = ["https://d.reg.test:{r.DEAD}", "d.reg.test:{r.CACHING}"]
[{REGISTRY}.mirrors."d.reg.test:{r.PLAIN}"]
endpoint = ["http://d.reg.test:{r.PLAIN}"]
[{REGISTRY}.mirrors."d.reg.test:{r.OPEN}"]
endpoint = ["https://d.reg.test:{r.EMPTY}"]
[{REGISTRY}.mirrors."guarded.far.test"]
endpoint = ["https://b.reg.test:{r.BASIC}"]
[{REGISTRY}.configs."d.reg.test:{r.PRIVATE_CA}".tls]
ca_file = "{r.HOME}/ca.crt"
"""
WITH_MIRRORS = {
    "cached.far.test/public/app:multi": "pullable",
    at("d", r.PLAIN): "pullable",
    at("d", r.PLAIN, "public/app:none"): "missing",
    at("d", r.OPEN): "pullable",
    "guarded.far.test/public/app:one": "pullable",
}
CONFIG_PATH = f'[{REGISTRY}]\nconfig_path = "{CERTS}"\n'
HOSTS_FILES = {
    **hosts("cached.far.test", mirror("e", r.DEAD) + mirror("e", r.CACHING)),
    **hosts("empty.far.test", mirror("e", r.EMPTY)),
    **hosts("only.far.test", f'server = "https://e.reg.test:{r.EMPTY}"\n[host]'),
    **hosts("no-table.far.test", f'server = "https://e.reg.test:{r.OPEN}"'),
    **hosts("by-digest.far.test", mirror("e", r.OPEN) + 'capabilities = ["pull"]'),
    **hosts("moved.far.test", f'[host."https://e.reg.test:{r.OPEN}/v2/public"]\noverride_path = true'),
    **hosts("header.far.test", f'[host."https://e.reg.test:{r.BASIC}".header]\nauthorization = "Basic {ENCODED}"'),
    **hosts("crlf.far.test", mirror("e", r.OPEN).replace("\n", "\r\n")),
    **hosts("bom.far.test", "\ufeff" + mirror("e", r.OPEN)),
    **hosts("broken.far.test", mirror("e", r.OPEN) + "capabilities = [pull]"),
    **hosts("odd.far.test", mirror("e", r.OPEN) + 'capabilities = ["pull", "resolve", "fly"]'),
    **hosts("typed.far.test", mirror("e", r.OPEN) + 'skip_verify = "true"'),
    **hosts("no-ca.far.test", mirror("e", r.OPEN) + mirror("f", r.OPEN) + 'ca = "absent.crt"'),
    **hosts(f"e.reg.test:{r.PLAIN}", mirror("e", r.PLAIN, "http")),
    **hosts(f"f.reg.test_{r.PLAIN}_", mirror("f", r.PLAIN, "http") + "skip_verify = true"),
    **hosts(f"e.reg.test:{r.PRIVATE_CA}", f'ca = "../../../..{r.HOME}/ca.crt"\n[host]'),
    **hosts(f"f.reg.test:{r.PRIVATE_CA}", mirror("f", r.PRIVATE_CA) + "skip_verify = true"),
    **hosts(f"e.reg.test:{r.MUTUAL}", mirror("e", r.MUTUAL) + f'client = "{r.HOME}/client.pem"'),
}
WITH_HOSTS_FILES = {
    "cached.far.test/public/app:multi": "pullable",
    "empty.far.test/public/app:one": "unreachable",
    "only.far.test/public/app:one": "missing",
    "by-digest.far.test/public/app:one": "unreachable",
    "moved.far.test/app:one": "pullable",
    "header.far.test/public/app:one": "pullable",
    "crlf.far.test/public/app:one": "pullable",
    "broken.far.test/public/app:one": "unreachable",
    "odd.far.test/public/app:one": "unreachable",
    "typed.far.test/public/app:one": "unreachable",
    "no-ca.far.test/public/app:one": "untrusted",
    at("e", r.PLAIN): "pullable",
    at("e", r.PLAIN, "public/app:none"): "missing",
    at("f", r.PLAIN): "pullable",
    at("e", r.PRIVATE_CA): "pullable",
    at("f", r.PRIVATE_CA): "pullable",
    at("g", r.PRIVATE_CA): "pullable",
    at("e", r.MUTUAL): "pullable",
}


@pytest.fixture(scope="module")
def started(new_module_lab):
    return r.Registries(new_module_lab(control_planes=0))


@pytest.fixture(scope="module", params=["1.7", "2.1", pytest.param("1.6", marks=pytest.mark.slow)])
def registries(request, started):
    started.containerd = request.param
    if f" {request.param}." not in started.lab.run(NODE, "containerd --version"):
        started.lab.run(NODE, "systemctl stop containerd; rm -rf /var/lib/containerd/* /etc/containerd/*")
        started.lab.lab("install", NODE, f"containerd={request.param}")
    return started


def configure(registries, settings, files=None, environment=""):
    files = {
        "/etc/containerd/config.toml": f"version = 2\n{settings}",
        "/etc/systemd/system/containerd.service.d/proxy.conf": f"[Service]\nEnvironment={environment}\n",
        **(files or {}),
    }
    script = f"""
import json, os, pathlib, shutil, sys
shutil.rmtree("{CERTS}", ignore_errors=True)
for path, text in json.load(sys.stdin).items():
    os.makedirs(os.path.dirname(path), exist_ok=True)
    pathlib.Path(path).write_bytes(text.encode())
os.system("systemctl daemon-reload; systemctl reset-failed; systemctl restart containerd")
"""
    registries.lab.run(NODE, "python3", "-c", script, stdin=json.dumps(files))
    wait_for("CRI", lambda: "images" in registries.lab.call(NODE, "_cri.describe", SOCKET))


def agree(registries, expected):
    """A status of None leaves it to containerd, whose versions differ there."""
    answers = registries.ask(list(expected))
    complaints = registries.pull(list(expected))
    differing = {
        image: (answer["status"], answer["detail"], complaints[image])
        for image, answer in answers.items()
        if (answer["pullable"] is True) != (complaints[image] is None)
        or expected[image] not in (None, answer["status"])
    }
    assert not differing, json.dumps(differing, indent=1)
    assert PASSWORD not in json.dumps(answers)
    assert ENCODED not in json.dumps(answers)
    return answers


def test_mirrors_and_logins_in_the_configuration(registries):
    configure(registries, LOGINS + MIRRORS, HOSTS_FILES)
    by_digest = at("a", r.OPEN, f"public/app@{registries.digests['multi']}")
    only_1x = {at("d", r.PRIVATE_CA): "untrusted" if registries.containerd == "2.1" else "pullable"}
    without_config_path = {at("f", r.PRIVATE_CA): "untrusted"}
    expected = ANYWHERE | WITH_LOGINS | WITH_MIRRORS | only_1x | without_config_path | {by_digest: "pullable"}
    answers = agree(registries, expected)
    assert answers[at("a", r.OPEN, "public/app:multi")]["digest"] == registries.digests["multi"]


@pytest.mark.parametrize("logins", ["", LOGINS], ids=["no-logins", "logins"])
def test_hosts_files(registries, logins):
    """Without logins in its configuration, containerd 2.1 pulls through its transfer service."""
    certificate = {f"{CERTS}/g.reg.test:{r.PRIVATE_CA}/ca.crt": registries.private.pem}
    configure(registries, CONFIG_PATH + logins, HOSTS_FILES | certificate)
    by_digest = {f"by-digest.far.test/public/app@{registries.digests['one']}": "pullable"}
    by_version = dict.fromkeys(["bom.far.test/public/app:one", "no-table.far.test/public/app:one", at("a", r.MUTUAL)])
    agree(registries, WITH_LOGINS if logins else ANYWHERE | WITH_HOSTS_FILES | by_digest | by_version)


def test_default_directory_and_proxy(registries):
    proxy = f"HTTPS_PROXY=http://{USER}:{PASSWORD}@a.reg.test:{r.PROXY} no_proxy=.reg.test,direct.far.test"
    files = hosts("_default", mirror("e", r.PLAIN, "http")) | hosts(f"behind.far.test:{r.OPEN}", "")
    configure(registries, CONFIG_PATH, files | hosts(f"direct.far.test:{r.OPEN}", ""), proxy)
    expected = {
        f"behind.far.test:{r.OPEN}/public/app:one": "pullable",
        f"behind.far.test:{r.OPEN}/public/app:none": "missing",
        f"direct.far.test:{r.OPEN}/public/app:one": "unreachable",
        "any.far.test/public/app:one": "pullable",
    }
    agree(registries, expected)


def test_a_lone_manifest_for_another_architecture_is_wrong_although_it_pulls(started):
    """containerd takes it, and its containers then fail to start."""
    configure(started, "")
    image = at("a", r.OPEN, "public/app:arm")
    answer = started.ask([image])[image]
    assert (answer["pullable"], answer["detail"]) == (False, "it is built for linux/arm64, not for linux/amd64")
    assert started.pull([image]) == {image: None}


def test_an_image_on_the_node_is_not_held_if_it_is_for_another_architecture(registries):
    lab, (arm, mislabelled) = registries.lab, (at("a", r.OPEN, f"public/app:{tag}") for tag in ("arm", "mislabelled"))
    configure(registries, "")
    runtime = {"name": "containerd", "endpoint": SOCKET}
    for image in (arm, mislabelled):
        lab.call(NODE, "_images.perform", {"action": "pull", "image": image, "runtime": runtime})
    try:
        lab.run(NODE, "ctr", "-n", "k8s.io", "images", "tag", arm, "a.example/pause:1")
        wait_for("the tag", lambda: lab.survey(NODE)[0].images.foreign == {"a.example/pause:1": "arm64"})
        node, evidence = lab.survey(NODE)
        assert not node.images.holds("a.example/pause:1")

        request = registries.settled(evidence, lambda: probes.request_for(node, evidence, [arm, mislabelled]))
        images = with_images(node, lab.call(NODE, "_image_probe.probe", request)).images
        assert (images.built_for(arm), images.lacks(arm)) == ("arm64", True)
        assert (images.built_for(mislabelled), images.holds(mislabelled)) == (None, True)
    finally:
        registries.pull([])


def test_a_ca_that_the_system_got_later_counts_only_once_the_runtime_has_it(registries):
    lab, image = registries.lab, at("a", r.PRIVATE_CA)
    anchor = "/usr/local/share/ca-certificates/private.crt"

    def add_the_ca():
        lab.put(NODE, anchor, registries.private.pem)
        lab.run(NODE, "update-ca-certificates")

    with lab.preserved(NODE, anchor, "/etc/ssl/certs"):
        configure(registries, "")
        add_the_ca()  # containerd has made no connection yet, so it will read this one too
        agree(registries, {image: "pullable"})
    with lab.preserved(NODE, anchor, "/etc/ssl/certs"):
        configure(registries, "")
        agree(registries, {at("a", r.OPEN): "pullable"})
        add_the_ca()
        answers = agree(registries, {image: "untrusted", at("a", r.OPEN): "pullable"})
        assert "until it is restarted" in answers[image]["detail"]
        configure(registries, "")
        agree(registries, {image: "pullable"})


def steps(registries, *fixes, credentials=None):
    node, evidence = registries.lab.survey(NODE, role="worker")
    host = build_fleet([(node, Options())], 0).judged[0]

    def plan():
        change_set = new_change_set(host, evidence, credentials)
        for fix in fixes:
            fix.apply(change_set)
        return change_set.image_steps

    return registries.settled(evidence, plan)


def converge(registries, step):
    """What check mode, a first run and a second run say."""
    return [registries.lab.call(NODE, f"_images.{verb}", step) for verb in ("needed", "perform", "perform")]


def test_pull_tag_and_pin(registries):
    configure(registries, "")
    lab, source, local = registries.lab, at("a", r.OPEN, "public/app:multi"), "nowhere.far.test/pause:9"
    pinning = [] if registries.containerd == "1.6" else [PinImage(local)]
    for step in steps(registries, PullImage(source), TagImage(source, local), *pinning):
        assert converge(registries, step) == [True, True, False], step["action"]

    rows = {row.split()[0]: row for row in lab.run(NODE, "ctr -n k8s.io images ls").splitlines()}
    assert registries.digests["multi"] in rows[local]
    assert ("io.cri-containerd.pinned=pinned" in rows[local]) == bool(pinning)
    configure(registries, "")
    answer = registries.ask([local])[local]
    assert (answer["present"], answer["pinned"], answer["pullable"]) == (True, bool(pinning), None)

    (absent,) = steps(registries, PullImage(at("a", r.OPEN, "public/app:none")))
    with pytest.raises(NodeError, match=r"cannot pull .*app:none: .*not found"):
        lab.call(NODE, "_images.perform", absent)
    registries.pull([])


@pytest.mark.parametrize("port", [r.BASIC, r.TOKEN], ids=["basic", "token"])
def test_an_alias_keeps_digest_and_architectures(started, port):
    configure(started, "")
    credentials = {"username": USER, "password": PASSWORD}
    source, alias = at("a", port, "public/app:multi"), at("a", port, f"public/app:alias-{port}")
    with pytest.raises(NodeError, match="refuses access without credentials"):
        converge(started, *steps(started, AliasImage(source, alias)))

    assert converge(started, *steps(started, AliasImage(source, alias), credentials=credentials)) == [True, True, False]
    with pytest.raises(NodeError, match="never overwritten"):
        converge(started, *steps(started, AliasImage(at("a", port), alias), credentials=credentials))

    name = at("a", r.OPEN, f"public/app:alias-{port}")
    started.lab.run(NODE, "ctr", "images", "pull", name)
    row = started.lab.run(NODE, "ctr", "images", "ls", f"name=={name}")
    assert started.digests["multi"] in row
    assert "linux/amd64,linux/arm64" in row
