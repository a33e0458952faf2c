# SPDX-License-Identifier: GPL-3.0-or-later
"""The decoder's own options. tests/unit/read/test_kubeadm_decoding.py compares it with kubeadm."""

import pytest

from plugins.plugin_utils._formats.gojson import Decoder

TYPES = {
    "Port": {"number": "uint16"},
    "Root": {"ports": "list of Port", "wait": "duration", "ttl": "optional duration"},
}


@pytest.mark.parametrize(
    ("options", "value", "names"),
    [
        ({}, {"ports": [{"number": 1.0}, None], "ttl": None, "other": 1}, []),
        (
            {},
            {"ports": [{"number": "1"}, {"number": -1}], "wait": None},
            ["ports[0].number", "ports[1].number", "wait"],
        ),
        ({}, {"Ports": 1}, []),
        ({"ignore_case": True}, {"Ports": 1}, ["Ports"]),
        ({"strict": True}, {"ports": [{"name": "a"}]}, ["ports[0].name"]),
    ],
)
def test_misfits_are_named_by_their_path(options, value, names):
    assert [misfit.name for misfit in Decoder(TYPES, **options).misfits(value, "Root")] == names
