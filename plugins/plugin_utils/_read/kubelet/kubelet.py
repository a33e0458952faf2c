# SPDX-License-Identifier: GPL-3.0-or-later
"""The kubelet: its command line as systemd builds it, and its settings as it would load them."""

from __future__ import annotations

import posixpath
from dataclasses import replace

from ..._base import endpoint
from ..._base import version as _version
from ..._base.secrets import mask_args
from ..._base.version import MinorVersion
from ..._data import components
from ..._data.facts import holds
from ..._formats import govalues
from ..._formats.flags import gate_entries, masked, parse_flags, parse_gates, tokens
from ..._formats.systemd.systemd import Service, read_service
from ..._model.base import Flag, Problem, Setting, Source
from ..._model.evidence import Evidence
from ..._model.kubelet import ENDPOINT_FLAG, FLAGS_FILE, Kubelet
from . import kubelet_override
from .checkpoints import read_checkpoints
from .kubeadm_flags import read_flags_file, read_instance_config
from .kubelet_config import KubeletConfig, read_config
from .kubelet_pending import with_pending

_MAX_IGNORED = 20
_ROOT_DIRECTORY = "/var/lib/kubelet"


def read_kubelet(evidence: Evidence, joined: bool) -> Kubelet | None:
    """None where no kubelet is installed. Before `joined`, the files that kubeadm writes may be absent."""
    machine = evidence.ask("machine")
    service = read_service(evidence.files, "kubelet", machine["hostname"] if machine else None)
    binary = _binary(evidence, service)
    if service is None and binary is None and "kubelet" not in evidence.versions:
        return None
    named = [each.value for each in service.environment_files] if service else []
    kubelet = Kubelet(
        version=evidence.version_of("kubelet", binary),
        binary=binary,
        flags_file=read_flags_file(evidence.files, FLAGS_FILE in named),
        instance=read_instance_config(evidence.files),
        running=evidence.process("kubelet"),
    )
    if service is None:
        absent = Problem("the kubelet is installed, but there is no kubelet.service")
        return replace(kubelet, layout="other", problem=absent if evidence.live and joined else None)
    kubelet = _with_settings(kubelet, service, evidence, joined)
    return with_pending(_with_socket(kubelet, evidence), service, evidence)


def load_config(evidence: Evidence, service: Service, flags: list[Flag]) -> KubeletConfig:
    return read_config(evidence.files, _path(service, flags, "config"), _path(service, flags, "config-dir"))


def _binary(evidence: Evidence, service: Service | None) -> str | None:
    program = service.words[0].value if service and service.words else "kubelet"
    if program.startswith("/") and "kubelet" in posixpath.basename(program):
        return program
    return evidence.find("kubelet")


def _with_settings(kubelet: Kubelet, service: Service, evidence: Evidence, joined: bool) -> Kubelet:
    words = service.words[1:]
    flags = parse_flags(words, components.kubelet_flag_types())
    config = load_config(evidence, service, flags)
    config_file = _path(service, flags, "config")
    unwritten = not joined and config_file is not None and evidence.files.get(config_file).kind == "missing"
    lost = kubelet_override.lost_arguments(service, flags, joined) if service.problem is None else []
    version = _version.parse(kubelet.version)
    minor_version = version.minor_version if version else None
    gates = {gate.name: gate for gate in (*config.gates(), *parse_gates("kubelet", flags))}
    driver = _flag(flags, "cgroup-driver") or config.setting("cgroupDriver")
    problem = service.problem or _start_problem(
        service, evidence, kubelet.binary, flags, minor_version, joined and not lost
    )
    root = _path(service, flags, "root-dir") or _ROOT_DIRECTORY
    return replace(
        kubelet,
        layout=_layout(service, kubelet),
        args=mask_args(word.value for word in words),
        flags=masked(flags),
        config_file=config_file,
        config_files=[document.file for document in config.documents],
        config=config.shown(),
        kubeconfig=_path(service, flags, "kubeconfig"),
        static_pod_folder=_path(service, flags, "pod-manifest-path") or _config_path(config, "staticPodPath"),
        endpoint=_read_endpoint(flags, config, minor_version, config_is_written=not unwritten),
        cgroup_driver=driver or (None if config.problem or service.problem else Setting("cgroupfs")),
        gates=list(gates.values()),
        hidden_gates=[gate for gate in config.main_gates(config_file) if gates.get(gate.name) != gate],
        problem=problem or (None if unwritten else config.problem),
        overridden_by=service.command.line.source if lost and service.command else None,
        lost=lost,
        displaced=_displaced(service, evidence, kubelet),
        ignored=service.ignored[:_MAX_IGNORED],
        unknown_flags=_refused_flags(evidence, kubelet.binary, flags),
        choices=_choices(flags, config),
        checkpoints=None if problem or config.problem else read_checkpoints(evidence.files, root),
    )


def _choices(flags: list[Flag], config: KubeletConfig) -> dict[str, Setting]:
    return {
        name: setting
        for name, row in components.kubelet_choices().items()
        if (setting := _flag(flags, row.get("flag", "")) or config.setting(*name.split(".")))
    }


def _flag(flags: list[Flag], name: str) -> Setting | None:
    flag = next((flag for flag in reversed(flags) if flag.name == name), None)
    return Setting(flag.value, flag.source) if flag and flag.value else None


def _path(service: Service, flags: list[Flag], name: str) -> str | None:
    setting = _flag(flags, name)
    return posixpath.join(service.working_directory, setting.value) if setting else None


def _config_path(config: KubeletConfig, key: str) -> str | None:
    setting = config.setting(key)
    if setting is None or setting.source is None:
        return None
    return posixpath.join(posixpath.dirname(setting.source.file), setting.value)


def _is_kubesprays(service: Service) -> bool:
    return any(posixpath.basename(each.value) == "kubelet.env" for each in service.environment_files)


def _layout(service: Service, kubelet: Kubelet) -> str:
    """A packaged kubeadm drop-in beats kubespray's unit, and then kubeadm's files are the ones that count."""
    variables = kubelet_override.variables_of(service.command) if service.command else []
    if _is_kubesprays(service) and "KUBELET_KUBECONFIG_ARGS" not in variables:
        return "kubespray"
    kubeadms = kubelet.flags_file.named or any("kubeadm" in posixpath.basename(path) for path in service.files)
    return "kubeadm" if kubeadms else "other"


def _displaced(service: Service, evidence: Evidence, kubelet: Kubelet) -> Setting | None:
    if not (evidence.live and _is_kubesprays(service) and service.replaced and service.command):
        return None
    own = service.replaced[0].words[0].text.text
    version = evidence.version_of("kubelet", own) if own != kubelet.binary else None
    return Setting(version, service.command.line.source) if version else None


def _refused_flags(evidence: Evidence, binary: str | None, flags: list[Flag]) -> list[str]:
    """A name that the data lacks may be a vendor's or a newer release's: only the binary knows if it is a typo."""
    names = sorted({flag.name for flag in flags if not components.knows_flag("kubelet", flag.name)})
    return (evidence.ask("refused_flags", " ".join([*names, binary])) if names and binary else None) or []


def uses_dockershim(flags: list[Flag], minor_version: MinorVersion | None) -> bool:
    runtime = _flag(flags, "container-runtime")
    if runtime and runtime.value != "docker":
        return False
    if minor_version:
        return not holds("kubelet", "lacks_dockershim", minor_version)
    return bool(runtime or _flag(flags, "network-plugin"))


def _read_endpoint(
    flags: list[Flag], config: KubeletConfig, minor_version: MinorVersion | None, config_is_written: bool
) -> Setting | None:
    if uses_dockershim(flags, minor_version):
        return None
    flag = _flag(flags, ENDPOINT_FLAG)
    if flag or (minor_version and not holds("kubelet", "reads_endpoint_from_config", minor_version)):
        return flag
    default = Setting(endpoint.DEFAULT) if config_is_written and minor_version and not config.problem else None
    return config.setting("containerRuntimeEndpoint") or default


def _with_socket(kubelet: Kubelet, evidence: Evidence) -> Kubelet:
    path = endpoint.socket_path(kubelet.endpoint.value) if kubelet.endpoint else None
    if not evidence.live or path is None:
        return kubelet
    if f"unix://{path}" in (evidence.ask("sockets") or ()):
        return replace(kubelet, socket_exists=True)
    entry = evidence.files.get(path)
    return replace(kubelet, socket_exists=None if entry.kind == "unreadable" else entry.socket)


def _start_problem(
    service: Service,
    evidence: Evidence,
    binary: str | None,
    flags: list[Flag],
    minor_version: MinorVersion | None,
    joined: bool,
) -> Problem | None:
    """Why the kubelet would exit, or not serve its cluster, before it has read its config."""
    program = service.words[0]
    if evidence.live and program.value == binary and evidence.ask("program", binary) is None:
        return Problem(f"the unit starts {binary}, which does not exist", program.source)
    if "kubelet" not in posixpath.basename(program.value):
        message = "the unit starts the kubelet through another program, which may change its flags"
        return Problem(message, program.source, certain=False)
    if problem := _word_problem(service.words[1:]):
        return problem
    directory = _flag(flags, "config-dir")
    is_alpha = holds("kubelet", "config_dir_is_alpha", minor_version)
    if directory and is_alpha and "KUBELET_CONFIG_DROPIN_DIR_ALPHA" not in service.variables:
        return Problem("before 1.30, --config-dir needs the variable KUBELET_CONFIG_DROPIN_DIR_ALPHA", directory.source)
    if joined and not _flag(flags, "kubeconfig"):
        message = "the kubelet gets no --kubeconfig, and would run alone: is kubeadm's drop-in missing or masked?"
        return Problem(message, Source(service.files[0]))
    # A kubelet that still has dockershim's flags, or has lost kubeadm's file, has a finding for that.
    explained = _flag(flags, "network-plugin") or not evidence.files.exists(FLAGS_FILE)
    needs_socket = joined and holds("kubelet", "needs_endpoint_flag", minor_version)
    if needs_socket and not (_flag(flags, ENDPOINT_FLAG) or explained):
        return Problem(f"from 1.24 to 1.26 the kubelet does not start without --{ENDPOINT_FLAG}", Source(FLAGS_FILE))
    return None


def _word_problem(words: list[Setting]) -> Problem | None:
    types = components.kubelet_flag_types()
    for token in tokens([word.value for word in words], types):
        source, kind = words[token.first].source, types.get(token.name or "")
        if token.name is None:
            return Problem(f"the kubelet's argument {token.first + 1} is not a flag, nor the value of one", source)
        if kind and token.name != "v" and not words[token.first].value.startswith("--"):
            return Problem(f"the kubelet's --{token.name} needs two dashes", source)
        if token.value is None and kind not in (None, "bool"):
            return Problem(f"the kubelet's --{token.name} has no value", source)
        if kind and token.value is not None and not govalues.fits_flag(kind, token.value):
            return Problem(f"the kubelet's --{token.name} must be {govalues.describe(kind)}", source)
        if token.name == "feature-gates" and any(state is None for _, state in gate_entries(token.value or "")):
            return Problem("each item of the kubelet's --feature-gates must be NAME=true or NAME=false", source)
    return None
