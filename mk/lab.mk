# Live tests mostly wait, so two run at a time.
SIDE_BY_SIDE ?= -n 2 --dist loadgroup

.PHONY: lab-build lab-down test-lab test-lab-all

lab-build: ## Fill the lab's cache (root; the only step of the lab that downloads)
	tests/lab/lab build

test-lab: setup lab-build ## Run the live tests on real nodes (root)
	$(BIN)/pytest -q $(SIDE_BY_SIDE) tests/live -m "not slow"

test-lab-all: setup lab-build ## Run the live tests, the slow ones too (root)
	$(BIN)/pytest -q $(SIDE_BY_SIDE) tests/live

lab-down: ## Remove the labs that LAB_KEEP=1 left up
	for lab in cluster spare; do LAB_NAME=$${LAB_NAME:-test}-$$lab tests/lab/lab down; done
