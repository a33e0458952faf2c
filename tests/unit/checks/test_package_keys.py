"""What the audit says of a source's signing key. tests/live/test_signing_keys.py has the real apt and dnf."""

import time

import pytest

from tests.support.packages import offer, worker

URL = "https://pkgs.k8s.io/core:/stable:/v1.34/deb/"
KEYRING = "/etc/apt/keyrings/kubernetes-apt-keyring.gpg"


def verdicts(tmp_path, manager, answer, days=None, **key):
    expires = None if days is None else time.time() + days * 86400
    answer = {**answer, "key": {"id": "234654DA9A296436", "expires": expires, **key}}
    case = worker(tmp_path, manager=manager, target_version="1.34.3")
    return case.answered({"1.34": answer}).verdicts("package-unavailable")


def test_an_expired_key_is_named_with_the_way_to_renew_it(tmp_path):
    refused = offer(url=URL, error="EXPKEYSIG 234654DA9A296436", certain=True)
    (found,) = verdicts(tmp_path, "apt", refused, -1, location=KEYRING, expired=True)
    assert (found.severity, found.summary) == ("blocker", f"the signing key 234654DA9A296436 of {URL} has expired")
    assert f"curl -fsSL {URL}Release.key | gpg --dearmor --yes -o {KEYRING}" in repr(found)


@pytest.mark.parametrize("manager", ["apt", "dnf"])
@pytest.mark.parametrize(("days", "severities"), [(None, []), (31, []), (29, ["warning"]), (-1, ["warning"])])
def test_a_key_that_is_still_accepted(tmp_path, manager, days, severities):
    assert [one.severity for one in verdicts(tmp_path, manager, offer("1.34.3-1.1"), days)] == severities


@pytest.mark.parametrize(("certain", "severity"), [(True, "blocker"), (False, "unknown")])
def test_a_listed_package_whose_key_dnf_cannot_fetch(tmp_path, certain, severity):
    error = "the signing key https://me:hunter2@mirror.example/key cannot be fetched"
    (found,) = verdicts(tmp_path, "dnf", offer("1.34.3-1.1"), error=error, certain=certain)
    assert (found.severity, "cannot be fetched" in found.summary, "hunter2" in repr(found)) == (severity, True, False)
