# SPDX-License-Identifier: GPL-3.0-or-later
"""Short lists of hosts."""

import random

import pytest
from ansible.plugins.inventory import expand_hostname_range

from plugins.plugin_utils._base.text import host_list

CASES = {
    "few": (["w-2", "w-1", "w-3"], "w-1, w-2, w-3"),
    "numbers-in-order": ([f"w-{n}" for n in range(12, 0, -1)], "w-[1:12]"),
    "padded": ([f"w{n:03}.example.com" for n in range(1, 901)], "w[001:900].example.com"),
    "gap": ([f"w-{n}" for n in (1, 2, 3, 4, 6, 8, 9, 10, 11)], "w-[1:4], w-6, w-[8:11]"),
    "number-in-the-middle": ([f"k8s-{n}.dc1" for n in range(5)], "k8s-[0:4].dc1"),
    "addresses": ([f"10.0.{a}.{b}" for a in (1, 2) for b in range(1, 200)], "10.0.1.[1:199], 10.0.2.[1:199]"),
    "none": ([], ""),
}


@pytest.mark.parametrize(("hosts", "text"), CASES.values(), ids=CASES)
def test_ranges(hosts, text):
    assert host_list(hosts) == text


@pytest.mark.parametrize("seed", range(20))
def test_ansible_reads_the_ranges_back_as_the_same_hosts(seed):
    chance = random.Random(seed)
    forms = chance.sample(["w{}", "w{:02}", "w{:03}", "r1-n{}.dc2", "{}"], 2)
    hosts = {form.format(n) for form in forms for n in range(120) if chance.random() < 0.85}
    parts = host_list(hosts, room=10**6).split(", ")
    expanded = [name for part in parts for name in (expand_hostname_range(part) if "[" in part else [part])]
    assert sorted(expanded) == sorted(hosts)


def test_names_without_a_pattern_are_cut_and_the_rest_counted():
    shown, _, more = host_list(f"i-{n * 7919:08x}z" for n in range(900)).partition(" and ")
    assert len(shown) <= 170
    assert more == f"{900 - len(shown.split(', '))} more"
