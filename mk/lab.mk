# Live tests mostly wait, so two run at a time.
SIDE_BY_SIDE ?= -n 2 --dist loadgroup

.PHONY: lab-build lab-down test-lab test-lab-all test-kubespray

lab-build: ## Fill the lab's cache (root; the only step of the lab that downloads)
	tests/lab/lab build

test-lab: setup lab-build ## Run the live tests on real nodes (root)
	$(BIN)/pytest -q $(SIDE_BY_SIDE) tests/live -m "not slow"

test-lab-all: setup lab-build ## Run the live tests, the slow ones too (root)
	$(BIN)/pytest -q $(SIDE_BY_SIDE) tests/live

test-kubespray: export KUBESPRAY_VENV := $(abspath .build/kubespray-venv)
test-kubespray: setup ## Have the checkout in KUBESPRAY=path build and upgrade a lab cluster (root)
	@test -f "$(KUBESPRAY)/upgrade-cluster.yml" || { echo "Set KUBESPRAY to the path of a kubespray checkout." >&2; exit 2; }
	tests/lab/lab build --releases
	$(PYTHON) -m venv $(KUBESPRAY_VENV)
	$(KUBESPRAY_VENV)/bin/pip install --quiet --disable-pip-version-check -r "$(KUBESPRAY)/requirements.txt"
	$(BIN)/pytest -v --exitfirst tests/kubespray

lab-down: ## Remove the labs that LAB_KEEP=1 left up
	for lab in cluster spare kubespray; do LAB_NAME=$${LAB_NAME:-test}-$$lab tests/lab/lab down; done
