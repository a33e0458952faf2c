#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Check the built collection with Ansible's own tools, as far as they run offline. Usage: sanity.sh WORK_DIRECTORY
set -euo pipefail
exec </dev/null
export PYTHONWARNINGS=ignore

work=$(realpath -m "$1")
# ansible-test lists no file inside a directory that git ignores.
installed=$(mktemp -d)
trap 'rm -rf "$installed"' EXIT
ansible-galaxy collection build --force --output-path "$work"
tarball=$(ls -t "$work"/*.tar.gz | head -n 1)
export ANSIBLE_COLLECTIONS_PATH=$installed
ansible-galaxy collection install "$tarball"

# galaxy-importer pins its own ansible-lint.
[ -x "$work/importer/bin/python" ] || python -m venv "$work/importer"
"$work/importer/bin/pip" install --quiet --disable-pip-version-check galaxy-importer 2>"$work/pip.log" ||
    { cat "$work/pip.log"; exit 1; }
printf '[galaxy-importer]\nRUN_ANSIBLE_LINT = False\n' >"$work/importer.cfg"  # `make lint` runs a stricter one
(cd "$work" && GALAXY_IMPORTER_CONFIG=importer.cfg PATH="$work/importer/bin:$PATH" \
    python -m galaxy_importer.main "$tarball") | tee "$work/importer.log" | grep -E '^(WARNING|ERROR)' && exit 1
grep -q 'Importer processing completed successfully' "$work/importer.log"

cd "$installed/ansible_collections/lockstep/k8s"
# The tests that are left out install their own requirements from the internet. The next two commands stand in for two.
ansible-test sanity --local --python "$(python -c 'import sys; print(*sys.version_info[:2], sep=".")')" \
    --skip-test={ansible-doc,changelog,import,pep8,pslint,pylint,runtime-metadata,shellcheck,validate-modules,yamllint}
validator=$(python -c 'import ansible_test; print(ansible_test.__path__[0])')/_util/controller/sanity/validate-modules
version=$(python -c 'import json; print(json.load(open("MANIFEST.json"))["collection_info"]["version"])')
PYTHONPATH=$validator python "$validator/validate.py" --format plain --arg-spec \
    --collection ansible_collections/lockstep/k8s --collection-version "$version" \
    plugins/modules/*.py plugins/modules/internal/*.py
pycodestyle --max-line-length 160 --ignore E402,W503,W504,E741,E203,E704,E701,E302 plugins  # ruff format owns these
antsibull-docs lint-collection-docs --plugin-docs .
