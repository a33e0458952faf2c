# SPDX-License-Identifier: GPL-3.0-or-later
"""Each request that the controller sends to a node, the node's reply, and the plan that the journal keeps.

This is a stub, which only mypy reads: Python 3.6 has no TypedDict, and Ansible would ship a real module to every node.
Import it under `if TYPE_CHECKING`, and quote the annotations in node code.
"""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, TypedDict, final

from typing_extensions import NotRequired

from ._types import Json

class Answer(TypedDict, total=False):
    """What every module returns: a reply or an error."""

    reply: Any
    error: str
    frames: list[str]  # where an unexpected error was raised, for -vvv

# The module node_query.

class CollectRequest(TypedDict):
    root: str
    usual: NotRequired[bool]  # also fetch all that a usual node is asked
    kubeconfig: NotRequired[str | None]
    paths: NotRequired[Sequence[str]]
    questions: NotRequired[Sequence[tuple[str, str]]]  # each a section and a key

class CollectReply(TypedDict):
    files: dict[str, Json]  # by path
    answers: dict[str, Json]  # by section and key, as `_collect.py` lists them
    uid: int

# The module node_probe.

class ImageQuestion(TypedDict):
    image: str
    route: Json  # see `_registry.py`
    always: bool  # ask the registry even if the node has the image

class ImageProbe(TypedDict):
    runtime: Json | None  # its name and its endpoint
    arch: str
    environment: dict[str, str]
    images: list[ImageQuestion]
    held_back: NotRequired[bool]  # a registry told another node to wait

class ImageAnswer(TypedDict):
    image: str
    present: bool | None  # None where the runtime does not answer
    pinned: bool | None
    foreign: str | None  # the architecture of an image that the node has and cannot run
    digest: str | None
    status: NotRequired[str]  # only if the registry was to be asked
    detail: NotRequired[str]

class ImageProbeReply(TypedDict):
    images: list[ImageAnswer]
    retry_after: NotRequired[int]

class MinorQuestion(TypedDict):
    url: str | None
    source_sets: list[dict[str, str]]
    enable: list[str]
    releases: list[str]

class PackageProbe(TypedDict):
    manager: str
    names: list[str]
    minors: dict[str, MinorQuestion]

class MinorAnswer(TypedDict):
    url: str | None
    versions: dict[str, list[str]]  # by package
    error: str
    certain: bool  # the source itself refused, so the error is not the network's
    key: Json | None  # the signing key's id, expires, location and expired; rpm's error, and certain

class AdmissionQuestion(TypedDict):
    phases: list[str]  # of `kubeadm upgrade apply`
    images: dict[str, str]  # by component
    node: str  # on which it runs
    patched: bool  # kubeadm is given patches, which may change CoreDNS

class ClusterProbe(TypedDict):
    kubeconfig: str
    questions: Json  # the argument of each, by its name in `_questions.py`

class ClusterReply(TypedDict):
    answers: Json  # by question
    errors: dict[str, str]

class ProbeRequest(TypedDict, total=False):
    cluster: ClusterProbe
    images: ImageProbe
    packages: PackageProbe

class ProbeReply(TypedDict, total=False):
    cluster: ClusterReply
    images: ImageProbeReply
    packages: dict[str, MinorAnswer]  # by minor version

# The module node_rehearse. `_rehearse.py` pairs each operation with its function.

class ProgramPackages(TypedDict):
    manager: str
    source_sets: list[dict[str, str]]
    enable: list[str]

class ProgramFile(TypedDict):
    """With neither a URL nor an upload, only the cache is asked."""

    checksum: str  # such as sha256:HEX
    upload: NotRequired[str]  # a path on the node, which is removed
    url: NotRequired[str]
    validate_certs: NotRequired[bool]
    environment: NotRequired[dict[str, str]]  # proxy variables

class ProgramsRequest(TypedDict):
    """It has either `packages` or `files`."""

    version: str
    names: list[str]  # of kubeadm and kubelet
    packages: NotRequired[ProgramPackages]
    files: NotRequired[dict[str, ProgramFile]]  # by name

# The parts of a transaction. The journal stores these keys, so none may be renamed, and a new one is NotRequired.

Stamp: TypeAlias = str | list[str]  # a file's SHA-256, or the names in a directory
Kind: TypeAlias = Literal["repair", "upgrade", "rollback"]

class Setup(TypedDict):
    """How a service runs, before or after a change."""

    program: str  # the name of its binary
    words: list[str]  # its argv; empty if that is not known exactly
    environment: dict[str, str]
    config: str | None
    endpoint: str | None
    image: str | None  # the pause image
    healthz: tuple[str, int] | None  # an address and a port
    version: str | None
    awaits_kubeadm: NotRequired[bool]
    overrides_files: NotRequired[bool]  # its files hold an edit that is not in effect

class Guards(TypedDict):
    """The files that a service loads. `_guards.py` explains the rule."""

    guards: dict[str, Stamp]
    accepted: NotRequired[dict[str, Stamp]]
    takes_all: NotRequired[bool]
    takes_binary: NotRequired[bool]
    packaged: NotRequired[list[str]]
    reload_only: NotRequired[bool]

class GuardedService(Guards):
    unit: str
    required: bool

class Neighbour(GuardedService):
    """A service that systemd may restart along with another."""

    unsafe: str | Literal[False] | None  # why it must not be restarted

class Service(GuardedService):
    reload: bool
    neighbours: NotRequired[list[Neighbour]]
    old: Setup
    new: Setup

class ObservedService(Service):
    found: Literal["up", "down", "idle"]
    identity: str
    dependents: list[str]

class OwnNode(TypedDict):
    """The host's Node object."""

    name: str
    kubeconfig: str
    status_seconds: float
    own_server_down: NotRequired[bool]
    was_ready: NotRequired[bool]  # the node adds this

class ApiEdit(TypedDict):
    kubeconfig: str
    path: str
    key: list[str]
    old: str | None
    new: str | None

class PackageChange(TypedDict):
    """It may hold a package source's credentials, so it is never shown."""

    manager: str  # apt or dnf
    version: Any  # the release to install, such as "1.33.4"; None if `previous` is empty and there are only holds
    previous: dict[str, str]  # by name, the full version that each package to be moved has now
    held: list[str]  # the packages that apt holds now
    hold: list[str]  # those that it is to hold as well afterwards
    earlier: list[dict[str, str]]  # source sets in which the previous versions may be found
    enable: list[str]  # dnf: repositories that are disabled and needed
    lift: list[str]  # dnf: the repositories, or `main`, whose excludes are in the way

class ImageStep(TypedDict):
    action: Literal["pull", "tag", "pin", "alias"]
    image: str
    runtime: Json | None
    source: NotRequired[str]  # of a tag or an alias
    # Only an alias has these. Its route holds credentials.
    route: NotRequired[Json]
    environment: NotRequired[dict[str, str]]
    any_will_do: NotRequired[bool]

class FileEdit(TypedDict):
    path: str
    read_as: list[str | None]  # the kind, the real path and the SHA-256 that the controller read
    content: str | None  # in base64; None removes the file
    units: list[str]

class FileChange(TypedDict):
    path: str
    old: Json  # a state, as `_atomic.py` describes it
    new: Json
    units: list[str]

class Directories(TypedDict):
    created: list[str]
    unwanted: list[str]

class Fingerprint(TypedDict):
    joined: bool
    api_server: str | None
    kubelet: str | None
    backups: list[str]

class Plan(TypedDict):
    """The journal's plan.json."""

    kind: Kind
    runs: list[str]
    changes: list[str]
    files: list[FileChange]
    folders: Directories
    services: list[ObservedService]
    daemon_reload: bool
    images_after: list[ImageStep]
    api_edits: list[ApiEdit]
    packages: PackageChange | None
    drained: bool
    endpoint: str | None
    kubelet: str | None
    node: NotRequired[OwnNode | None]  # a journal of 0.1.1 lacks it
    # These are added when the transaction starts.
    marks: NotRequired[Fingerprint]
    started: NotRequired[str]
    format: NotRequired[int]

# The module node_change. `_changes.py` pairs each operation with its request.

Operation: TypeAlias = Literal[
    "apply", "prepare", "undo", "last_run", "lock", "unlock", "drain", "uncordon", "note_pods", "verify_pods",
    "upgrade_route", "etcd_snapshot", "upgrade_progress", "upgrade_note", "upgrade_kubeadm",
]  # fmt: skip
Outcome: TypeAlias = Literal["repaired", "unchanged", "refused", "restored", "failed"]

class DrainWait(TypedDict):
    """How far a drain has come. The controller only sends it back."""

    since: float  # by the node's monotonic clock
    inherited: bool  # an earlier run left the cordon
    reason: str

class Reply(TypedDict):
    """The reply of every operation that has none of its own below."""

    outcome: Outcome
    message: str
    warnings: list[str]
    paths: list[str]
    changes: NotRequired[list[str]]
    services: NotRequired[dict[str, str]]  # `reload` or `restart`, by unit
    finished: NotRequired[Plan]  # the interrupted transaction that was finished; it never leaves the node
    wait: NotRequired[DrainWait]  # the drain is not over, and the message says why

class ChangeRequest(TypedDict):
    check: NotRequired[bool]  # predict, and change nothing

@final
class ApplyRequest(ChangeRequest):
    kind: Kind
    run: str
    root: str
    changes: list[str]
    files: list[FileEdit]
    services: list[Service]
    unsafe: str  # why a service must not be restarted, or empty
    own_node: OwnNode | None
    daemon_reload: bool
    images: list[ImageStep]
    api_edits: list[ApiEdit]
    packages: PackageChange | None
    drained: bool
    endpoint: str | None
    kubelet: str | None

class LastRunRequest(TypedDict):
    root: str

class LastRun(TypedDict):
    runs: list[str]  # its id, then those of the interrupted runs that it finished
    earlier: list[str]  # the runs before those
    started: str

@final
class UndoRequest(ChangeRequest, LastRunRequest):
    runs: NotRequired[list[str]]  # by default, this host's last
    drained: NotRequired[bool]

class UnlockRequest(ChangeRequest):
    kubeconfig: str
    holder: str

class LockRequest(UnlockRequest):
    takes_over: str  # a holder whose name begins with this has ended
    seconds: int

class NodeRequest(ChangeRequest):
    node: str
    kubeconfig: NotRequired[str | None]
    timeout: NotRequired[int | None]

class DrainRequest(NodeRequest):
    options: NotRequired[list[str]]  # for kubectl
    reports_waits: NotRequired[bool]  # reply whenever the drain waits for something new
    wait: NotRequired[DrainWait]

class UncordonRequest(NodeRequest):
    version: NotRequired[str | None]  # the kubelet version to wait for
    restarted: NotRequired[bool]  # that kubelet has just been started, and was seen to stay up

class PodsRequest(NodeRequest):
    target: str
    image: str  # for the test pod: the runtime's pause image, without which no sandbox starts anyway
    new_kubelet: bool

class UpgradeRequest(ChangeRequest):
    kubeconfig: str | None
    target: str

class UpgradeProgress(TypedDict):
    target: str  # of the latest upgrade, which may not be the one that was asked about
    steps: dict[str, str]  # the state of each step

class RouteRequest(ChangeRequest):
    route: dict[str, Any]  # the fields of StoredRoute

class UpgradeNote(UpgradeRequest):
    step: str
    state: str
    steady: NotRequired[bool]  # first wait until the API server has been healthy for a while

class SnapshotRequest(TypedDict):
    directory: str
    time: str  # the controller's, which orders the snapshots
    keep: int
    pinned: bool
    etcd: bool  # save etcd's data, and not only this host's files
    paths: list[str]  # files that the control plane reads, wherever they are
    versions: dict[str, str]  # what runs now
    target: str | None  # of the upgrade that follows
    begun: bool  # that upgrade has reached an API server
    resumes: bool  # if it is under way, the snapshot from before it will do
    kubeadm_copies: bool  # kubeadm's own copy of etcd's data must fit as well
    reserve: int  # the bytes that must stay free there

class SnapshotReply(TypedDict):
    path: str
    etcd: bool
    pinned: bool
    new: bool  # False for the one that an earlier run saved before this upgrade

class KubeadmRequest(UpgradeRequest):
    stage: Literal["run", "put_back", "release", "verify"]
    command: str  # apply or node
    argv: list[str]
    control_plane: bool
    upgrades_etcd: bool
    copy_manifests: NotRequired[bool]  # for `run`
    manifests: NotRequired[dict[str, str]]  # for `put_back`, by component

class KubeadmReply(TypedDict, total=False):
    """Only the stage `run` fills it."""

    failure: str | None
    api_away: bool

class KubeadmTrial(TypedDict):
    program: str
    commands: list[list[str]]  # the arguments of each, with which it changes nothing; the first failure ends them
    files: dict[str, str]  # texts by path, which only these commands see

class KubeadmAnswer(TypedDict):
    """Of one command. It may hold secrets."""

    complaint: str | None
    files: dict[str, str]  # those that it would write, by path

class TrialAnswer(TypedDict):
    outcome: Literal["passed", "refused", "not-tried"]
    message: str  # a refusal in the program's words, or why there is no verdict; not masked yet
    untried: NotRequired[list[str]]  # what only the node knows to have been left out

class KubeletTrial(TypedDict):
    program: str
    arguments: list[str]
    environment: dict[str, str]
    directory: str  # the working directory
    files: dict[str, str]  # texts by path, in place of the node's
    root: str
    named: list[str]  # what its settings may mean as paths; it gets those that are regular files
    directories: list[str]  # it gets a copy of each
    empty_directories: list[str]  # it gets each that exists, with only the named files in it
    sockets: list[str]  # of the runtime; each that exists gets a stand-in
    sockets_to_come: bool  # the others get one too
    addresses: list[str]  # that its settings name; it gets those that are the node's
    cgroup_driver: str | None  # that the runtime reports

class HttpProbe(TypedDict):
    name: str
    host: str
    port: int
    path: str
    secure: bool

class PodMount(TypedDict):
    name: str
    defined: bool  # the pod has a volume of this name
    path: str
    source: str | None  # on the host; None for an empty directory
    writable: bool
    host_path: str  # with `type`, the volume's hostPath
    type: str

class PodFileEdit(TypedDict):
    path: str
    source: str
    pattern: str
    replacement: str

class TrialPod(TypedDict):
    image: str  # empty if `command` is a binary of the host
    command: list[str]
    arguments: list[str]
    environment: dict[str, str]
    directory: str | None
    user: int
    groups: list[int]  # the primary one first
    reads: list[str]  # paths on the host that its flags name, if it runs as another user than root
    memory_limit: int | None
    mounts: list[PodMount]
    files: dict[str, str]  # texts by their path in the pod
    edits: list[PodFileEdit]
    encryption_config: tuple[str, str] | None  # its path in the pod, and on the host
    ready: HttpProbe
    probes: list[HttpProbe]  # the manifest's own

class ControlPlaneTrial(TypedDict):
    runtime: Json
    pods: dict[str, TrialPod]  # by component, and the stand-in for etcd
    uses_own_etcd: bool
    api_server_with_stand_in: TrialPod
    etcd_data: list[str]  # directories of the host that no pod may see
    addresses: list[str]  # that the manifests name; the pods get those that are the node's
    advertised: list[str]  # they get this one in any case
