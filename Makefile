PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
COLLECTION := .build/ansible_collections/lockstep/k8s

export ANSIBLE_COLLECTIONS_PATH := $(abspath .build)
export PATH := $(BIN):$(PATH)

.PHONY: help setup fmt lint unit test

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16

setup: $(VENV)/.installed $(COLLECTION) ## Make the virtualenv with the development tools

$(VENV)/.installed: $(wildcard requirements*.txt)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	touch $@

# Ansible finds a collection only under ansible_collections/NAMESPACE/NAME.
$(COLLECTION):
	mkdir -p $@
	for part in galaxy.yml meta playbooks plugins roles; do ln -s ../../../../$$part $@/; done

fmt: setup ## Format the Python code
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format --quiet .

lint: setup ## Run ruff, import-linter, mypy, ansible-lint and the changelog's linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy
	$(BIN)/ansible-lint --offline
	$(BIN)/antsibull-changelog lint
	$(BIN)/antsibull-changelog lint-changelog-yaml changelogs/changelog.yaml

unit: setup ## Run the unit tests
	$(BIN)/pytest -q -n auto tests/unit

test: lint ## Lint, then run the unit and offline playbook tests
	$(BIN)/pytest -q -n auto

include $(wildcard mk/*.mk)
