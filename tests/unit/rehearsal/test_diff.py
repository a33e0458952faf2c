import yaml

from plugins.plugin_utils._rehearsal.diff import diff


def pod(*flags, **fields):
    container = {"name": "etcd", "command": ["etcd", *flags], **fields}
    return yaml.safe_dump({"metadata": {"name": "etcd"}, "spec": {"containers": [container]}}).encode()


def test_only_changed_values_are_shown_whatever_their_order():
    old, new = pod("--a=1", "--b=2", "--v=2", image="r.io/etcd:1"), pod("--v=4", "--b=2", "--a=1", image="r.io/etcd:2")
    assert diff("/etcd.yaml", old, new) == [
        "- command: --v=2",
        "+ command: --v=4",
        "- image: r.io/etcd:1",
        "+ image: r.io/etcd:2",
    ]


def test_a_changed_secret_shows_as_a_change_and_no_more():
    old, new = (pod(f"--a-token={n}", "--password", f"word{n}", env=[{"name": "X", "value": n}]) for n in ("11", "22"))
    lines = diff("/etcd.yaml", old, new)
    assert (len(lines), [line for line in lines if not line.endswith("********")]) == (6, [])


def test_a_header_of_the_kubelet_is_masked_and_its_authorization_mode_is_not():
    new = b"staticPodURLHeader: {X-Id: ['1234']}\nauthorization: {mode: Webhook}\n"
    assert diff("/config.yaml", b"", new) == ["+ authorization.mode: Webhook", "+ staticPodURLHeader.X-Id: ********"]
