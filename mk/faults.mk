.PHONY: fault-table

fault-table: setup lab-build ## Plant faults in the lab and write docs/fault-table.md (root; ROWS="a b" runs some, HALF=said|step one half)
	$(BIN)/python -m tests.faults.run $(if $(HALF),--half $(HALF)) $(ROWS)
