DEMO_VENV ?= .venv-demo

.PHONY: demo

demo: $(DEMO_VENV)/.installed $(COLLECTION) ## Audit and repair a copy of the example fleet
	@PATH="$(abspath $(DEMO_VENV))/bin:$$PATH" PYTHONWARNINGS=ignore $(DEMO_VENV)/bin/python -m tools.demo .build/demo

$(DEMO_VENV)/.installed: requirements-demo.txt requirements.txt
	$(PYTHON) -m venv $(DEMO_VENV)
	$(DEMO_VENV)/bin/pip install --quiet --disable-pip-version-check -r requirements-demo.txt
	touch $@
