import base64
import zlib

import pytest

from plugins.module_utils._common import _envelope
from plugins.module_utils._host._fs import blank_keys
from plugins.plugin_utils._base.secrets import MASK, mask, mask_args, mask_value


@pytest.mark.parametrize(
    "text",
    [
        'password = "hunter2 x"',
        "auth = { username = 'me', password = 'hunter2' }",
        '"identitytoken": "hunter2"',
        'authorization = ["Basic hunter2"]',
        "Environment=HTTPS_PROXY=http://me:hunter2@proxy.example:3128",
        "https_proxy=me:hunter2@proxy.example",
        "Environment=AWS_SECRET_ACCESS_KEY=hunter2",
        "--bootstrap-token hunter2",
        "--manifest-url-header=Authorization:hunter2",
    ],
)
def test_a_credential_is_masked(text):
    assert "hunter2" not in mask(text)
    assert "hunter2" not in " ".join(mask_args(text.split(" ") if text.startswith("--") else [text]))


@pytest.mark.parametrize(
    "text",
    [
        "Failed to fetch https://hunter.pkgs.example.com/hunterx/InRelease cannot resolve 'hunter.pkgs.example.com'",
        "open /var/lib/apt/lists/partial/example.com_hunter_deb_InRelease",
        'Get "https://example.com/v2/?sig=hunter": EOF',
        "proxy http://me:a/hunter@proxy.example.com:3128 refused",
        "cut short at https://me:hunter",
        'invalid argument "hunter" for "--max-pods" flag',
        'Invalid value: "hunter": must be a number',
        'Environment="SITE=my hunter" LICENSE=hunter',
        'site = "hunter"',
        '{"site":"hunter"}',
        "ran etcd --discovery-user root:hunter",
        "the id hunterA1b2C3d4 is unknown",
    ],
)
def test_a_value_that_a_program_quotes_is_masked(text):
    assert "hunter" not in mask(text)
    assert mask(mask(text)) == mask(text)


@pytest.mark.parametrize(
    "text",
    [
        'rpc error: code = Unknown desc = failed to pull "registry.acmecorp.io:5000/site/pause:3.10"',
        'Head "https://registry.k8s.io/v2/pause/manifests/3.10": dial tcp 10.0.0.1:443: i/o timeout',
        'level=fatal msg="CRI v1 runtime API is not implemented for endpoint \\"unix:///run/crio/crio.sock\\""',
        '[ERROR CreateJob]: Job "upgrade-health-check-5d2xk" in the namespace "kube-system" did not complete in 15s',
        "failed to fetch anonymous token: unexpected status: 401",
        "https://pkgs.k8s.io/core:/stable:/v1.33/deb/ does not offer kubelet=1.33.4-1.1: NO_PUBKEY 234654DA9A296436",
        "set --hostname-override to cp-1, or run with -e lockstep_fix=node-name-mismatch --limit worker-1",
    ],
)
def test_a_reason_stays_whole(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "value",
    ["110", "true", "1m30s", "v1.33.4", "100Mi", "/etc/x.yaml", "10.0.0.0/8,fd00::/64", "registry.k8s.io/pause:3.9"],
)
def test_a_harmless_shape_is_shown_under_any_name(value):
    assert mask_value("site", value) == value


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("site", "word"),
        ("site", "abcdef.0123456789abcdef"),
        ("site", "/K7MDENG/bPxRfiCY"),
        ("site", "root:1234"),
        ("storage-driver-password", "1234"),
        ("VSPHERE_ID", "1234"),
        ("node-ip", "10.0.0.1 SITE=word"),
    ],
)
def test_any_other_value_is_masked(name, value):
    assert mask_value(name, value) == MASK


def test_what_checks_read_stays_in_any_spelling():
    args = ["--fail-swap-on=F", "--feature-gates=Aa = true, ServiceAccountToken=1,kube:Bb=f"]
    assert mask_args(args) == args


def test_ordinary_arguments_stay():
    args = ["--anonymous-auth=false", "--authorization-mode=Webhook", "--token-auth-file=/etc/t.csv", "--v", "2"]
    assert mask_args(args) == args
    assert mask(" ".join(args)) == " ".join(args)


@pytest.mark.parametrize(
    "text",
    [
        "-----BEGIN EC PRIVATE KEY-----\r\nSECRETSECRETSECRET\r\n-----END EC PRIVATE KEY-----\r\n",
        "users:\n- user:\n    client-key-data: SECRETSECRETSECRET==\n    as: me\n",
        '{"user": {"client-key-data": "SECRETSECRETSECRET"}}',
        "kind: JoinConfiguration\ndiscovery:\n  bootstrapToken:\n    token: 'SECRET.SECRETSECRET'\n",
    ],
)
def test_keys_are_blanked_in_place(text):
    blanked = blank_keys(text.encode()).decode()
    assert blanked == text.replace("SECRET", "AAAAAA")


def test_a_reply_is_opened_only_with_its_request():
    request, key = _envelope.wrap_request({"root": "/"})
    assert _envelope.open_request(request) == ({"root": "/"}, key)
    sent = _envelope.wrap_reply({"password": "hunter2"}, key)
    assert _envelope.open_reply(sent, key) == {"password": "hunter2"}
    with pytest.raises(zlib.error):
        zlib.decompress(base64.b64decode(sent))
