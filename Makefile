PYTHON ?= python3

.PHONY: run test
run test:
	$(PYTHON) tasks.py $@
