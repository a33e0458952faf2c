import itertools

import pytest

from plugins.plugin_utils._base.version import known, parse


@pytest.mark.parametrize(
    ("text", "release"),
    [
        ("v1.28.3-eks-4f4795d", "1.28.3"),
        ("v1.27.3-gke.100", "1.27.3"),
        ("1.28.2-1.1", "1.28.2"),
        ("1.28.2-150500.1.1", "1.28.2"),
        ("1.21.4-00", "1.21.4"),
        ("1.6.20~ds1", "1.6.20"),
        ("v1.28.3+k3s1", "1.28.3"),
        ("5:24.0.7-1~debian.12", "24.0.7"),
        ("17.03.2-ce", "17.3.2"),
        ("v1.31.0-alpha.0.12+abc", "1.31.0-alpha.0"),
        ("2.0.0~rc.4", "2.0.0-rc.4"),
        ("1.34", "1.34.0"),
    ],
)
def test_a_spelling_names_its_release(text, release):
    assert str(parse(text)) == release


@pytest.mark.parametrize("text", [None, "", "latest", "1", "v", "1.x", "1.34.3 and more", "1." + "9" * 5000])
def test_other_text_names_none(text):
    assert parse(text) is None


def test_releases_order_by_number_with_pre_releases_first():
    ordered = ["1.9.11", "1.10.0-alpha.3", "1.10.0-beta.1", "1.10.0-rc.1", "1.10.0-rc.10", "1.10.0", "1.10.2"]
    assert all(known(older) < known(newer) for older, newer in itertools.pairwise(ordered))
