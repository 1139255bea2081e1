# Needs only Python 3.11 to 3.13 and make. Without uv on PATH, it is installed into .tools/.
PYTHON ?= $(shell python3 -c "print('python3')" 2>/dev/null || echo python)
UV := $(shell uv --version >/dev/null 2>&1 && echo uv || echo .tools/bin/uv)
RUN := $(UV) run --no-sync
export UV_PYTHON_PREFERENCE ?= system

.PHONY: install demo test lint

install: $(filter .tools/%,$(UV))
	$(UV) sync --frozen

demo: install
	$(RUN) python -m experiments.demo demo/sotu.jsonl
	$(RUN) artm run experiments/demo.yaml
	@echo "In this folder the command is '$(UV) run artm', for example: $(UV) run artm up"

# The tests start hundreds of processes, and with PYTHONDONTWRITEBYTECODE each would compile the source again.
test: install
	$(RUN) python -m compileall -q artm_engine flows experiments
	$(RUN) pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(PYTEST_ARGS)

lint: install
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

# Some systems' Python comes without pip, and others' without venv.
.tools/bin/uv:
	$(PYTHON) -m pip install --quiet --target .tools uv \
		|| ($(PYTHON) -m venv .tools && .tools/bin/python -m pip install --quiet uv)
