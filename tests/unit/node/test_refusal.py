# SPDX-License-Identifier: GPL-3.0-or-later
"""Exits that tests/live/test_rehearsal_trials.py cannot bring about at will, in the forms that the programs print."""

import pytest

from plugins.module_utils._rehearsal._refusal import answer, last_words

KEY = "YSBrZXkgdGhhdCBubyByZXBvcnQgbWF5IHNob3chISE="
ERROR = "E1230 07:42:40.987395       1 kubelet.go:1688] "
INFO = 'I1230 07:42:40.992639       1 reconciler.go:29] "Reconciler: start to sync state"\n'
WORDS = {
    "another thread logs last": (
        f'{ERROR}"Failed to start ContainerManager" err="bad \\"x\\""\n{ERROR}"Something else" err="y"\n{INFO}',
        'Failed to start ContainerManager: bad "x"',
    ),
    "an unknown last error, then a retry": (
        f'{ERROR}"Cannot go on" err="x"\n{ERROR}"Failed to watch" err="dial tcp 10.0.0.1:6443: refused"\n',
        "Cannot go on: x",
    ),
    "several lines": (f'{ERROR}"command failed" err=<\n\tone\n\ttwo\n >\n', "one two"),
    "a panic after errors": (f'{ERROR}"x"\npanic: no gate\n\ngoroutine 1 [running]:\nmain.main()\n', "panic: no gate"),
    "after the usage": (
        "Usage:\n  kube-scheduler\n\nMisc flags:\n  --a\n\nError: unknown flag: --b\n",
        "Error: unknown flag: --b",
    ),
    "before the usage": (
        "flag provided but not defined: -b\nUsage:\n\n  etcd\nMember:\n",
        "flag provided but not defined: -b",
    ),
    "json": ('{"msg":"command failed","err":"x"}\n{"msg":"Shutting down","v":0,"err":"y"}\n{"cut', "x"),
    "a quoted file": (
        f"{ERROR}\"command failed\" err=\"Object 'Kind' is missing in 'keys:\\n- secret: word\\n'\"\n",
        "Object 'Kind' is missing in ...",
    ),
    "a quoted section": (
        f'{ERROR}"command failed" err="Invalid value: {{\\"secret\\":\\"word\\"}}: too many"\n',
        "Invalid value: {...}: too many",
    ),
    "a key": (f"Error: '{KEY}' is too short\n", "Error: '...' is too short"),
    "a certificate's key": ("Error: open -----BEGIN PRIVATE KEY-----\n abc\n", "Error: open ..."),
}


@pytest.mark.parametrize(("output", "words"), WORDS.values(), ids=WORDS)
def test_only_the_reason_for_the_exit_is_kept(output, words):
    assert last_words(output) == words


def test_the_words_are_bounded():
    assert len(last_words("Error: " + "word " * 100_000)) == 1000


@pytest.mark.parametrize(
    ("status", "output", "outcome"),
    [
        (1, "", "refused"),
        (0, "Error: x", "refused"),
        (-15, "Error: x", "not-tried"),
        (2, "fatal error: runtime: out of memory", "not-tried"),
        (1, "Error: mount: operation not permitted", "not-tried"),
        (1, "Error: needs a network", "not-tried"),
        (1, "Error: rpc error: code = Unavailable desc = error reading from server: EOF", "not-tried"),
        (1, "Error: rpc error: code = Unavailable desc = dial unix /a: connect: no such file or directory", "refused"),
    ],
)
def test_what_the_enclosure_may_have_caused_is_no_refusal(status, output, outcome):
    assert answer(status, output, "needs a network")["outcome"] == outcome
