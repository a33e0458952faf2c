import base64
import zlib

import pytest

from plugins.module_utils import _envelope
from plugins.module_utils._fs import blank_keys
from plugins.plugin_utils._secrets import mask, mask_args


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
