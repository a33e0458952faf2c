# SPDX-License-Identifier: GPL-3.0-or-later
"""Signed sources on a real node: the probe refuses exactly what the real apt and dnf then refuse."""

import contextlib
import time

import pytest

from plugins.module_utils._common._process import NodeError

pytestmark = pytest.mark.slow

NODE, SITE = "worker1", "http://127.0.0.1:8088"
# Each key was made, and signed its repositories, 100 days ago. "renewed" is "expired" with a later date.
SET_UP = r"""
set -e
dpkg-query -W -f '${Package}\n' | sort >/var/tmp/packages-before
echo 'deb [trusted=yes] http://apt.lab/dnf/ /' >/etc/apt/sources.list.d/dnf.list
apt-get -q update
export DEBIAN_FRONTEND=noninteractive
apt-get -qy -oDpkg::Options::=--force-unsafe-io install dnf rpm createrepo-c gpg gpg-agent
mkdir -p /srv/signed && cd /srv/signed && mkdir -m700 home && export GNUPGHOME=$PWD/home
echo "faked-system-time $(date -d '100 days ago' +%s)!" >home/gpg.conf
printf 'Name: probed\nVersion: 1.34.3\nRelease: 1\nSummary: x\nLicense: x\nBuildArch: noarch\n' >spec
printf '%%description\n%%files\n' >>spec
rpmbuild -bb --define "_topdir $PWD/build" spec
mkdir unsigned && cp build/RPMS/noarch/*.rpm unsigned && createrepo_c -q unsigned
for pair in good:400 soon:110 expired:90; do
    name=${pair%:*}
    gpg -q --batch --passphrase '' --quick-generate-key $name@lab.test rsa2048 sign ${pair#*:}d
    gpg --armor --export $name@lab.test >$name.asc && gpg --export $name@lab.test >$name.gpg
    mkdir $name && cp unsigned/*.rpm $name
    rpmsign --addsign --define '__gpg /usr/bin/gpg' --define "_gpg_name $name@lab.test" $name/*.rpm
    createrepo_c -q $name && gpg -u $name@lab.test --armor --detach-sign $name/repodata/repomd.xml
    printf 'Package: probed\nVersion: 1.34.3-1\nArchitecture: all\nFilename: ./x.deb\nSize: 1\n' >$name/Packages
    sum="$(sha256sum <$name/Packages | cut -c-64) $(wc -c <$name/Packages)"
    printf 'Date: %s\nSHA256:\n %s Packages\n' "$(date -Ru)" "$sum" | gpg -u $name@lab.test --clearsign >$name/InRelease
done
rm home/gpg.conf
gpg --quick-set-expire "$(gpg --with-colons -k expired@lab.test | awk -F: '/^fpr/ {print $10}')" 300d
gpg --armor --export expired@lab.test >renewed.asc
systemd-run --collect --unit=signed python3 -m http.server -b 127.0.0.1 -d /srv/signed 8088
until bash -c ': </dev/tcp/127.0.0.1/8088'; do sleep 0.2; done
"""
TEAR_DOWN = r"""
systemctl stop signed; GNUPGHOME=/srv/signed/home gpgconf --kill all
dpkg-query -W -f '${Package}\n' | sort | comm -13 /var/tmp/packages-before - | xargs -r dpkg --force-unsafe-io --purge
rm /var/tmp/packages-before
"""


@pytest.fixture(scope="module")
def lab(spare):
    paths = ("/etc/apt", "/var/lib/apt/lists", "/srv/signed", "/root/.rpmdb", "/var/lib/dnf", "/var/cache/dnf")
    with spare.preserved(NODE, *paths):
        try:
            spare.run(NODE, SET_UP)
            yield spare
        finally:
            spare.run(NODE, TEAR_DOWN)


def probe(lab, manager, name, text):
    question = {"url": SITE, "source_sets": [{name: text}], "enable": [], "releases": ["1.34.3"]}
    request = {"manager": manager, "names": ["probed"], "minors": {"1.34": question}}
    answer = lab.call(NODE, "_package_offers.probe", request)["1.34"]
    return answer, answer["key"] or {}


def days_left(key):
    return round((key["expires"] - time.time()) / 86400) if key.get("expires") else None


@pytest.mark.parametrize(
    ("source", "options", "days", "works"),
    [
        ("good", "signed-by=/srv/signed/good.gpg", 300, True),
        ("soon", "signed-by=/srv/signed/soon.asc", 10, True),
        ("expired", "signed-by=/srv/signed/expired.gpg", -10, False),
        ("expired", "signed-by=/srv/signed/renewed.asc", 300, True),
        ("expired", "signed-by=/srv/signed/expired.gpg trusted=yes", None, True),
        ("good", "signed-by=/srv/signed/expired.gpg", None, False),
    ],
)
def test_apt(lab, source, options, days, works):
    line = f"deb [{options}] {SITE}/{source}/ /\n"
    answer, key = probe(lab, "apt", "0.list", line)
    lab.put(NODE, "/etc/apt/sources.list.d/signed.list", line)
    real = lab.attempt(NODE, "rm -f /var/lib/apt/lists/127*; apt-get update 2>&1")
    assert (real.returncode == 0, bool(answer["versions"]["probed"]), days_left(key)) == (works, works, days), answer
    assert key.get("expired", False) == (not works and "EXPKEYSIG" in real.stdout)


@pytest.mark.parametrize(
    ("source", "gpgkey", "more", "imported", "days", "refusal"),
    [
        ("good", "good", "", None, 300, None),
        ("good", "gone", "", None, None, "status 404"),
        ("soon", "gone", "", "soon", 10, None),
        ("good", "soon", "", None, None, "neither imported"),
        ("unsigned", "good", "", None, None, "not signed"),
        ("unsigned", "gone", "gpgcheck=0", None, None, None),
        ("expired", "renewed", "", "expired", -10, None),  # rpm ignores the date, unless it is built with Sequoia
        ("expired", "expired", "repo_gpgcheck=1", None, -10, "expired"),
    ],
)
def test_dnf(lab, source, gpgkey, more, imported, days, refusal):
    section = f"[signed]\nbaseurl={SITE}/{source}/\ngpgcheck=1\ngpgkey={SITE}/{gpgkey}.asc\n{more}\n"
    lab.put(NODE, "/srv/signed/repos/signed.repo", section)
    lab.run(NODE, "rm -rf /var/cache/dnf; rpm --initdb; rpm -qa | xargs -r rpm --erase")
    if imported:
        lab.run(NODE, "rpm", "--import", f"/srv/signed/{imported}.asc")
    before = lab.run(NODE, "rpm -qa")
    answer, key = probe(lab, "dnf", "0.repo", section)
    assert lab.run(NODE, "rpm -qa") == before
    real = lab.attempt(NODE, "dnf -y --releasever=1 --setopt=reposdir=/srv/signed/repos install probed 2>&1")
    assert (real.returncode == 0, days_left(key)) == (refusal is None, days), (answer, real.stdout)
    said = "expired" if key.get("expired") else key["error"] if key.get("certain") else None
    assert refusal in said if refusal else not key.get("error"), answer


@pytest.mark.parametrize(
    ("source", "gpgkey", "more", "imported", "works"),
    [
        ("good", "good", "", None, True),
        ("soon", "gone", "", "soon", True),
        ("good", "soon", "", None, False),
        ("unsigned", "good", "", None, False),
        ("unsigned", "gone", "gpgcheck=0", None, True),
    ],
)
def test_a_rehearsal_takes_only_an_rpm_that_dnf_would(lab, source, gpgkey, more, imported, works):
    section = f"[signed-1]\nbaseurl={SITE}/{source}/\ngpgcheck=1\ngpgkey={SITE}/{gpgkey}.asc\n{more}\n"
    lab.run(NODE, "rpm --initdb; rpm -qa | xargs -r rpm --erase; rm -rf /srv/signed/scratch")
    lab.put(NODE, "/srv/signed/scratch/sources/0.repo", section)
    if imported:
        lab.run(NODE, "rpm", "--import", f"/srv/signed/{imported}.asc")
    before = lab.run(NODE, "rpm -qa")
    with contextlib.nullcontext() if works else pytest.raises(NodeError, match="cannot be verified"):
        files = lab.call(
            NODE, "_dnf.fetch_release", "/srv/signed/scratch", {"0.repo": section}, ["probed"], "1.34.3", []
        )
        assert lab.exists(NODE, files["probed"])
    assert lab.run(NODE, "rpm -qa") == before
