"""What the registry tests run on a lab node: fill a registry, serve tokens, be a proxy, and pull for real."""

import base64
import hashlib
import http.client
import http.server
import io
import json
import select
import socket
import subprocess
import sys
import tarfile
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

OCI = "application/vnd.oci.image"
LOGIN = ("lab", "open-sesame")
BLOBS = {}  # the digests of the image that was last put under each label


def digest(content):
    return "sha256:" + hashlib.sha256(content).hexdigest()


def send(port, method, url, body=None, kind="application/octet-stream"):
    link = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    link.request(method, url, body, {"Content-Type": kind})
    reply = link.getresponse()
    assert reply.status < 300, (method, url, reply.status, reply.read())
    return reply


def put_blob(port, name, content, kind):
    place = urlsplit(send(port, "POST", f"/v2/{name}/blobs/uploads/").headers["Location"])
    send(port, "PUT", f"{place.path}?{place.query}&digest={digest(content)}", content)
    return {"mediaType": kind, "digest": digest(content), "size": len(content)}


def put_manifest(port, name, tag, document):
    body = json.dumps({"schemaVersion": 2, **document}).encode()
    send(port, "PUT", f"/v2/{name}/manifests/{tag or digest(body)}", body, document["mediaType"])
    return {"mediaType": document["mediaType"], "digest": digest(body), "size": len(body)}


def put_image(port, name, tag, arch, label):
    """No two images share a part, so that no pull is helped by an earlier one."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        tar.addfile(tarfile.TarInfo(f"{label}-{arch}"))
    layer = put_blob(port, name, packed.getvalue(), f"{OCI}.layer.v1.tar")
    platform = {"os": "linux", "architecture": arch}
    settings = json.dumps({**platform, "rootfs": {"type": "layers", "diff_ids": [layer["digest"]]}}).encode()
    config = put_blob(port, name, settings, f"{OCI}.config.v1+json")
    BLOBS[label, "layers"], BLOBS[label, "config"] = layer["digest"], config["digest"]
    manifest = {"mediaType": f"{OCI}.manifest.v1+json", "config": config, "layers": [layer]}
    return {**put_manifest(port, name, tag, manifest), "platform": platform}


def fill(port, name):
    port = int(port)
    made = {tag: put_image(port, name, tag, arch, tag) for tag, arch in (("one", "amd64"), ("arm", "arm64"))}
    for tag, arches in (("multi", "arm64 amd64"), ("foreign", "arm64 s390x"), ("partial", "arm64 amd64")):
        parts = [put_image(port, name, None, arch, tag) for arch in arches.split()]
        made[tag] = put_manifest(port, name, tag, {"mediaType": f"{OCI}.index.v1+json", "manifests": parts})
    send(port, "DELETE", f"/v2/{name}/manifests/{parts[-1]['digest']}")
    for tag, lost in (("no-layer", "layers"), ("no-config", "config")):
        image = put_image(port, name, None, "amd64", tag)
        put_manifest(port, name, tag, {"mediaType": f"{OCI}.index.v1+json", "manifests": [image]})
        send(port, "DELETE", f"/v2/{name}/blobs/{BLOBS[tag, lost]}")
    parts = [{**put_image(port, name, None, "arm64", "mislabelled"), "platform": made["one"]["platform"]}]
    put_manifest(port, name, "mislabelled", {"mediaType": f"{OCI}.index.v1+json", "manifests": parts})
    print(json.dumps({tag: descriptor["digest"] for tag, descriptor in made.items()}))


class Tokens(http.server.BaseHTTPRequestHandler):
    """Anybody gets a token for public/; only the login gets one for private/, or for a push."""

    def do_GET(self):
        given = self.headers.get("Authorization", "").removeprefix("Basic ")
        self.answer(tuple(base64.b64decode(given).decode().split(":")) if given else None)

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.answer((form["username"][0], form["password"][0]))

    def answer(self, credentials):
        token = json.loads(Path("/opt/registries/tokens.json").read_text())["login" if credentials else "anonymous"]
        self.send_response(200 if credentials in (None, LOGIN) else 401)
        self.end_headers()
        if credentials in (None, LOGIN):
            self.wfile.write(json.dumps({"token": token, "access_token": token}).encode())


class Proxy(http.server.BaseHTTPRequestHandler):
    """Whatever the name, a tunnel ends at that port of this node."""

    def do_CONNECT(self):
        expected = "Basic " + base64.b64encode(":".join(LOGIN).encode()).decode()
        if self.headers.get("Proxy-Authorization") != expected:
            self.send_error(407)
            return
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as far:
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


def serve(kind, port):
    http.server.ThreadingHTTPServer(("", int(port)), {"tokens": Tokens, "proxy": Proxy}[kind]).serve_forever()


def pull(*images):
    """Print containerd's complaint about each image, or null; and leave no image behind."""
    from module_utils._common import _process
    from module_utils._runtime import _cri

    runtime, results = _cri.Runtime("unix:///run/containerd/containerd.sock"), {}
    for image in images:
        try:
            runtime.pull(image)
            results[image] = None
        except _process.NodeError as error:
            results[image] = str(error)
    subprocess.run("ctr -n k8s.io images ls -q | xargs -r ctr -n k8s.io images rm --sync >&2", shell=True, check=True)
    print(json.dumps(results))


if __name__ == "__main__":
    {"fill": fill, "serve": serve, "pull": pull}[sys.argv[1]](*sys.argv[2:])
