import pytest

from plugins.plugin_utils._base.imageref import parse, same_image

DIGEST, OTHER = ("@sha256:" + digit * 64 for digit in "ab")


@pytest.mark.parametrize(
    ("text", "full"),
    [
        ("pause", "docker.io/library/pause:latest"),
        ("rancher/pause:3.6", "docker.io/rancher/pause:3.6"),
        ("index.docker.io/pause:3", "docker.io/library/pause:3"),
        ("mirror.example:5000/pause", "mirror.example:5000/pause:latest"),
        ("localhost/pause:3.10", "localhost/pause:3.10"),
        ("[::1]:5000/k8s/pause:3.10", "[::1]:5000/k8s/pause:3.10"),
        ("Mirror.Example/pause" + DIGEST, "mirror.example/pause" + DIGEST),
    ],
)
def test_a_reference_is_completed(text, full):
    assert str(parse(text)) == full


@pytest.mark.parametrize("text", ["", "https://a.example/pause", "a.example/Pause", "a b", "pause:", "a/" * 400 + "b"])
def test_what_no_runtime_takes(text):
    assert parse(text) is None


@pytest.mark.parametrize(
    ("left", "right", "same"),
    [
        ("pause:3", "docker.io/library/pause:3", True),
        ("a.example/pause:3" + DIGEST, "a.example/pause:3", True),
        ("a.example/pause:3" + DIGEST, "a.example/pause:3" + OTHER, False),
        ("a.example/pause:3.1", "a.example/pause:3.10", False),
        ("a.example/pause:3", "b.example/pause:3", False),
    ],
)
def test_same_image(left, right, same):
    assert same_image(left, right) is same
