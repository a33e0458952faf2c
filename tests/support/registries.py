"""Debian's docker-registry on a lab node, once for each way of guarding one. They share the same images."""

import base64
import json
import time
from pathlib import Path

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from plugins.plugin_utils._policy.probes import images as probes
from plugins.plugin_utils._read.round_trips import fetch_until_complete
from tests.support.authority import Authority
from tests.support.live import CACHE, wait_for
from tests.support.registry_node import LOGIN

HOME = "/opt/registries"
SCRIPT = f"{HOME}/registry_node.py"
PLAIN, OPEN, BASIC, TOKEN, PRIVATE_CA, MUTUAL, CACHING, EMPTY, TOKENS, PROXY, DEAD = range(5000, 5011)
# Every name leads to the node, so that each case can have its own settings. No name under far.test resolves.
NAMES = [f"{letter}.reg.test" for letter in "abcdefghijklmnopqrstuvwxyz"]


class Registries:
    def __init__(self, lab, node="worker1"):
        self.lab, self.node = lab, node
        self.private = Authority()
        trusted = Authority.load(CACHE / "keys/ca.key", CACHE / "keys/ca.crt")
        tokens = {"anonymous": self._token({"public": ["pull"]}), "login": self._token(_everything())}
        files = {
            "docker-registry": (CACHE / "tools/docker-registry").read_bytes(),
            "registry_node.py": Path(__file__).with_name("registry_node.py").read_text(),
            "trusted.pem": trusted.diagnostic("*.reg.test", "*.far.test"),
            "private.pem": self.private.diagnostic("*.reg.test"),
            "client.pem": self.private.diagnostic("client"),
            "ca.crt": self.private.pem,
            "tokens.json": json.dumps(tokens),
        }
        for name, content in files.items():
            lab.put(node, f"{HOME}/{name}", content)
        lab.run(node, _start_script())
        ports = " ".join(map(str, range(PLAIN, DEAD)))
        listening = f"for port in {ports}; do : </dev/tcp/127.0.0.1/$port || exit; done"
        wait_for("the registries", lambda: lab.attempt(node, "bash", "-c", listening).returncode == 0)
        self.digests = json.loads(lab.run(node, "python3", SCRIPT, "fill", str(PLAIN), "public/app"))
        lab.run(node, "python3", SCRIPT, "fill", str(PLAIN), "private/app")

    def ask(self, images):
        """Our answers, by image, from the node's files as they are."""
        node, evidence = self.lab.survey(self.node)
        request = self.settled(evidence, lambda: probes.request_for(node, evidence, images))
        return dict(
            zip(images, probes.answers(node, self.lab.call(self.node, "_image_probe.probe", request)), strict=True)
        )

    def settled(self, evidence, work):
        return fetch_until_complete(
            evidence, lambda request: self.lab.call(self.node, "_collect.collect", request), "/", work
        )

    def pull(self, images):
        """containerd's own answers: None, or its complaint."""
        python = ["env", f"PYTHONPATH={self.lab.node_code(self.node)}", "python3"]
        return json.loads(self.lab.run(self.node, *python, SCRIPT, "pull", *images))

    def _token(self, access):
        chain = base64.b64encode(self.private.certificate.public_bytes(serialization.Encoding.DER)).decode()
        now = int(time.time())
        grants = [{"type": "repository", "name": f"{name}/app", "actions": can} for name, can in access.items()]
        claims = {"iss": "lab", "aud": "lab", "nbf": now - 60, "exp": now + 86400, "access": grants}
        text = ".".join(_encoded(json.dumps(part).encode()) for part in ({"alg": "ES256", "x5c": [chain]}, claims))
        signature = utils.decode_dss_signature(self.private.key.sign(text.encode(), ec.ECDSA(hashes.SHA256())))
        return f"{text}.{_encoded(b''.join(half.to_bytes(32, 'big') for half in signature))}"


def _everything():
    return {"public": ["pull", "push"], "private": ["pull", "push"]}


def _encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _configs():
    def tls(name, **more):
        return {"certificate": f"{HOME}/{name}.pem", "key": f"{HOME}/{name}.pem", **more}

    token = {
        "realm": f"http://a.reg.test:{TOKENS}/",
        "service": "lab",
        "issuer": "lab",
        "rootcertbundle": f"{HOME}/ca.crt",
    }
    for port, certificates, directory, more in (
        (PLAIN, None, "all", {}),
        (OPEN, tls("trusted"), "all", {}),
        (BASIC, tls("trusted"), "all", {"auth": {"htpasswd": {"realm": "lab", "path": f"{HOME}/htpasswd"}}}),
        (TOKEN, tls("trusted"), "all", {"auth": {"token": token}}),
        (PRIVATE_CA, tls("private"), "all", {}),
        (MUTUAL, tls("trusted", clientcas=[f"{HOME}/ca.crt"]), "all", {}),
        (CACHING, tls("trusted"), "cache", {"proxy": {"remoteurl": f"http://127.0.0.1:{PLAIN}"}}),
        (EMPTY, tls("trusted"), "empty", {}),
    ):
        storage = {"filesystem": {"rootdirectory": f"{HOME}/{directory}"}, "delete": {"enabled": True}}
        http = {"addr": f":{port}", **({"tls": certificates} if certificates else {})}
        yield port, json.dumps({"version": "0.1", "log": {"level": "warn"}, "storage": storage, "http": http, **more})


def _start_script():
    salt = "crypt.mksalt(crypt.METHOD_BLOWFISH, rounds=16)"
    hashed = f"import crypt; print('{LOGIN[0]}:' + crypt.crypt('{LOGIN[1]}', {salt}))"
    # The caching registry exits if the one behind it is not up yet.
    run = "systemd-run --quiet --property=Restart=always --property=RestartSec=1"
    lines = [
        f"cd {HOME}; chmod +x docker-registry",
        f'echo "$(hostname -i) {" ".join(NAMES)}" >>/etc/hosts',
        f'python3 -W ignore -c "{hashed}" >htpasswd',
        f"{run} python3 {SCRIPT} serve tokens {TOKENS}",
        f"{run} python3 {SCRIPT} serve proxy {PROXY}",
    ]
    for port, config in _configs():
        lines += [f"echo '{config}' >{port}.yml", f"{run} {HOME}/docker-registry serve {HOME}/{port}.yml"]
    return "\n".join(lines)
