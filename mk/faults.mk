.PHONY: fault-table

fault-table: setup lab-build ## Plant faults in the lab and write docs/fault-table.md (root; ROWS="a b" runs some)
	$(BIN)/python -m tests.faults.run $(ROWS)
