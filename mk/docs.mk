.PHONY: docs

docs: setup ## Write docs/checks/ and docs/variables.md from the checks and the roles
	$(BIN)/python -m tools.generate_specs
	$(BIN)/python -m tools.generate_docs
