.PHONY: docs

docs: setup ## Write docs/checks/, docs/variables.md, the sample output, and the roles' specs, defaults and READMEs
	$(BIN)/python -m tools.generate_specs
	$(BIN)/python -m tools.generate_docs
	$(BIN)/python -m tests.support.samples
