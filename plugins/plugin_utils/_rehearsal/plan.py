# SPDX-License-Identifier: GPL-3.0-or-later
"""Which of the target's programs are tried on a host, and why the others are not."""

from __future__ import annotations

from .._model.fleet import Host
from .._model.kubeadm import CONTROL_PLANE
from .._model.rehearsal import Trial
from .._policy import kubeadm_step
from .kubeadm import Command


def programs_of(host: Host) -> list[str]:
    """In the order of their trials."""
    if host.node.role != "control_plane":
        return ["kubeadm", "kubelet"]
    return ["kubeadm", "kubelet", *(["etcd"] if host.node.kubeadm.pod("etcd") else ()), *CONTROL_PLANE]


def without_trial(host: Host, program: str, command: Command, check_mode: bool) -> Trial | None:
    """The outcome for a program that is not to be run. None if it is."""
    if reason := _why_needless(host, program, command):
        return Trial(program, "not-needed", reason)
    if reason := _why_impossible(host, check_mode):
        return Trial(program, "not-tried", reason)
    return None


def _why_needless(host: Host, program: str, command: Command) -> str | None:
    node, is_component = host.node, program not in ("kubeadm", "kubelet")
    if node.role == "etcd":
        return "an etcd host is not upgraded with the cluster"
    if not node.kubeadm.joined and (is_component or not host.options.rehearse):
        return "the host has not joined"
    if node.kubespray:  # it writes its files again even at the same version
        return "kubespray configures this host" if program == "kubeadm" and node.role != "control_plane" else None
    if program == "kubelet" and command == "join":
        return "the host gets its files when it joins"
    if node.kubeadm.joined and host.wanted.target and not kubeadm_step.is_due(host):
        return "the host is at the target"
    if is_component and not host.options.rehearse:
        return "lockstep_rehearse is not set"
    if is_component and all("kube-apiserver" in step.leaves for step in kubeadm_step.steps(host).values()):
        return "kubeadm is told to skip the control plane"
    return None


def _why_impossible(host: Host, check_mode: bool) -> str | None:
    kubeadm = host.node.kubeadm
    if not host.node.live:
        return "lockstep_root is set"
    if host.wanted.target is None:
        return "lockstep_target_version is not set"
    if check_mode:
        return "check mode fetches and runs no program"
    if kubeadm.api is None or host.node.kubespray:
        return None
    if kubeadm.api.problem:
        return "the API server was not reached"
    if {"kubeadm_config", "kubelet_config"} & set(kubeadm.api.denied):  # `apply` would restore that right
        return "the host may not read kubeadm's ConfigMaps"
    return None
