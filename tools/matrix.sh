#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Run tests on several ansible-core releases, with modules on the oldest and the newest Python that each reaches.
# Usage: matrix.sh WORK_DIRECTORY [PYTEST_ARGUMENT...]. Pythons come from pyenv, else from conda-forge.
set -euo pipefail

work=$(realpath -m "$1")
shift

python_of() {
    local found
    found=$(find "${PYENV_ROOT:-$HOME/.pyenv}/versions" -maxdepth 1 -name "$1.*" 2>/dev/null | sort -V | tail -n 1)
    if [ -z "$found" ]; then
        found=$work/python$1
        [ -d "$found" ] || micromamba create -q -y -p "$found" -c conda-forge "python=$1" >&2
    fi
    echo "$found/bin/python"
}

run() {
    local core=$1 controller=$2 node=$3 venv=$work/controller$2
    shift 3
    echo "== $core on Python $controller, modules on Python $node"
    [ -d "$venv" ] || "$(python_of "$controller")" -m venv "$venv"
    mkdir -p "$work"
    "$venv/bin/pip" install --quiet "$core" -r requirements.txt -r requirements-test.txt 2>"$work/pip.log" ||
        { cat "$work/pip.log"; exit 1; }
    LOCKSTEP_NODE_PYTHON=$(python_of "$node") "$venv/bin/pytest" -q -n auto "$@"
}

run 'ansible-core==2.16.*' 3.10 3.6 "$@"
run 'ansible-core==2.18.*' 3.11 3.8 "$@"
run ansible-core 3.13 3.14 "$@"
