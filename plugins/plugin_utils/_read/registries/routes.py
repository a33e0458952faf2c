# SPDX-License-Identifier: GPL-3.0-or-later
"""Work out, from a runtime's own files, where it looks for an image. Routes hold credentials."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace

from ..._base import imageref
from ..._base.shapes import Json, text
from ..._formats.yaml import yamlfile
from ..._model.evidence import Evidence
from ..._model.runtime import Runtime
from ..runtime.daemon import endpoint_of, find_daemon
from . import routes_containerd, routes_crio, routes_docker
from .endpoint import Endpoint, NoRoute, split_url

_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR")
_SHIM_CONFIG = "/etc/image-cri-shim.yaml"


@dataclass(frozen=True)
class Router:
    """`environment` has what the daemon's environment says of proxies and trust, by the upper-case names."""

    endpoints: Callable[[str, imageref.ImageRef], list[Endpoint]]
    environment: dict[str, str] = field(default_factory=dict, repr=False)

    def route(self, image: str) -> Json:
        """The route that the node is to follow, or the `status` and `detail` if no registry need be asked."""
        reference = imageref.parse(image)
        if reference is None:
            return {"status": "missing", "detail": "no runtime takes that name"}
        try:
            endpoints = self.endpoints(image, reference)
        except NoRoute as error:
            return {"status": error.status, "detail": str(error)}
        return {"reference": reference.digest or reference.tag, "endpoints": [asdict(one) for one in endpoints]}


def router(evidence: Evidence, runtime: Runtime | None) -> Router:
    """Without a runtime, each route leads to the image's own registry."""
    if runtime is None:
        return Router(lambda _, reference: [Endpoint.direct(reference)])
    own = _of_runtime(evidence, runtime)
    if not runtime.image_service:
        return own
    pause = imageref.parse(runtime.sandbox_image.value if runtime.sandbox_image else None)

    def endpoints(image: str, reference: imageref.ImageRef) -> list[Endpoint]:
        by_runtime = pause and pause.name == reference.name
        return ([] if by_runtime else _of_shim(evidence, runtime, own, reference)) + own.endpoints(image, reference)

    return replace(own, endpoints=endpoints)


def _of_shim(evidence: Evidence, runtime: Runtime, own: Router, reference: imageref.ImageRef) -> list[Endpoint]:
    """sealos' image-cri-shim has the runtime pull the same path from the cluster's registry, if it is there."""
    try:
        settings = yamlfile.read(evidence.files, _SHIM_CONFIG)
    except yamlfile.YamlError:
        return []  # other image services, such as that of a lazy snapshotter, keep the name
    if endpoint_of(text(settings.get("shim"))) != runtime.image_service:
        return []
    moved = replace(reference, host=split_url(text(settings.get("address")), _SHIM_CONFIG).netloc)
    username, colon, password = text(settings.get("auth")).partition(":")
    login = {"username": username, "password": password} if colon else None
    return [replace(one, mirror=True, credentials=login or one.credentials) for one in own.endpoints(str(moved), moved)]


def _of_runtime(evidence: Evidence, runtime: Runtime) -> Router:
    daemon = find_daemon(evidence, runtime.name)
    variables = {name: setting.value for name, setting in daemon.service.environment.items()} if daemon.service else {}
    environment = {name: variables.get(name) or variables.get(name.lower(), "") for name in _VARIABLES}
    if runtime.name == "containerd":
        return Router(routes_containerd.Routes(evidence, runtime).endpoints, environment)
    if runtime.name == "cri-o":
        return Router(routes_crio.Routes(evidence, runtime).endpoints, environment)
    docker = routes_docker.Routes(evidence.files, daemon, with_credentials=runtime.endpoint is None)
    return Router(docker.endpoints, environment | docker.proxies())


def for_push(route: Json, credentials: dict[str, str] | None) -> Json:
    """The route to the image's own registry, with the user's credentials. A mirror gets neither those nor a push."""
    if "status" in route:
        return route
    own = [endpoint for endpoint in route["endpoints"] if not endpoint["mirror"]]
    if not own:
        return {"status": "unknown", "detail": "the runtime knows only mirrors of that registry"}
    return {
        **route,
        "endpoints": [{**endpoint, "credentials": credentials or endpoint["credentials"]} for endpoint in own],
    }


def runtime_address(runtime: Runtime | None) -> Json | None:
    """How node code reaches the runtime."""
    return {"name": runtime.name, "endpoint": runtime.endpoint} if runtime else None
