FLEETS ?= lab large upgrade 100 1000

.PHONY: sanity test-matrix bench

sanity: setup ## Build the tarball, and check it as Ansible Galaxy and ansible-test do
	tools/sanity.sh .build/sanity

test-matrix: $(COLLECTION) ## Run the offline tests on the oldest and newest ansible-core and Python
	tools/matrix.sh .build/matrix $(TESTS)

bench: setup ## Time the audit against ping (FLEETS="100 1000" needs no root)
	$(if $(filter lab large upgrade,$(FLEETS)),tests/lab/lab build)
	$(BIN)/python -m tests.bench.bench $(FLEETS)
