#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Installed as crictl and nerdctl, which neither Debian nor conda-forge has. It does with ctr the little that
# kubespray asks of them, and fails on anything else.
set -eu
ctr="${0%/*}/ctr --namespace k8s.io"
case "${0##*/} $*" in
*" completion"*) echo "# no completion" ;;
"nerdctl -n k8s.io images "*) $ctr images list --quiet ;;
"nerdctl -n k8s.io pull --quiet "*) $ctr images pull --local "$5" >/dev/null ;;
"crictl pods --name "*)
    $ctr containers list --quiet "labels.\"io.cri-containerd.kind\"==sandbox,labels.\"io.kubernetes.pod.name\"~=\"$3\"" ;;
"crictl stopp "*) ! $ctr tasks list --quiet | grep -qx "$2" || $ctr tasks kill --signal KILL "$2" ;;
"crictl rmp "*) ;; # the kubelet removes a sandbox that has stopped
*)
    echo "the lab's ${0##*/} cannot do: $*" >&2
    exit 1
    ;;
esac
