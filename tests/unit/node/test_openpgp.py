"""Our reading of keys and signatures, against gpg's."""

import random
import subprocess

import pytest

from plugins.module_utils._packaging import _openpgp


@pytest.fixture(scope="module")
def gpg(tmp_path_factory):
    home = str(tmp_path_factory.mktemp("gpg"))

    def run(*arguments, day="20200101"):
        argv = ["gpg", "--homedir", home, "--batch", "--passphrase=", f"--faked-system-time={day}T000000!"]
        return subprocess.run([*argv, *arguments], input=b"text\n", capture_output=True, check=True).stdout

    run("--quick-generate-key", "a@example.test", "ed25519", "cert", "30d")
    fingerprint = listed(run, "fpr")[0][9]
    run("--quick-add-key", fingerprint, "ed25519", "sign", "50d")
    run.old = run("--export")
    run("--quick-set-expire", fingerprint, "90d", day="20200102")
    yield run
    subprocess.run(["gpgconf", "--homedir", home, "--kill", "all"], check=True)


def listed(gpg, *kinds):
    rows = (line.split(":") for line in gpg("--with-colons", "--list-keys", day="20200103").decode().splitlines())
    return [row for row in rows if row[0] in kinds]


@pytest.mark.parametrize("form", [[], ["--armor", "--comment=A comment"]], ids=["binary", "armored"])
def test_dates_and_signers_are_those_of_gpg(gpg, form):
    assert _openpgp.expiries(gpg(*form, "--export")) == {row[4]: int(row[6]) for row in listed(gpg, "pub", "sub")}
    for kind in ("--detach-sign", "--clearsign"):
        assert _openpgp.signers(gpg(*form, kind, day="20200103")) == [listed(gpg, "sub")[0][4]]


def test_a_subkey_ends_with_its_primary_key_and_the_newest_signature_counts(gpg):
    assert set(_openpgp.expiries(gpg.old).values()) == {1577836800 + 30 * 86400}
    new = gpg("--export")
    assert _openpgp.expiries(new + gpg.old) == _openpgp.expiries(gpg.old + new) == _openpgp.expiries(new)


def test_a_damaged_keyring_raises_nothing(gpg):
    chance = random.Random(1)
    for _ in range(300):
        data = bytearray(gpg.old[: chance.randrange(1, len(gpg.old))])
        data[chance.randrange(len(data))] = chance.randrange(256)
        assert all(len(name) == 16 for name in _openpgp.expiries(bytes(data)))
