.PHONY: add-release

add-release: setup ## Add a Kubernetes release to the data: VERSION=1.N.P BINARIES=directory
	$(if $(and $(VERSION),$(BINARIES)),,$(error Give both: make add-release VERSION=1.38.0 BINARIES=directory))
	$(BIN)/python -m tools.add_release "$(VERSION)" "$(BINARIES)"
