.PHONY: docs

docs: setup ## Write docs/checks/, docs/variables.md and the roles' specs and READMEs
	$(BIN)/python -m tools.generate_specs
	$(BIN)/python -m tools.generate_docs
