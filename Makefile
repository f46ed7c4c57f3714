PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
KERNELS := $(shell find simclust -name '*.pyx' -o -name '*.pxd')
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint test-checked test-installed

demo: $(VENV)/.built
	"$(BIN)/simclust" demo

test: $(VENV)/.built $(VENV)/.test
	"$(BIN)/python" -m pytest

lint: $(VENV)/.built $(VENV)/.test $(VENV)/.lint
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/cython-lint" $(KERNELS)
	"$(BIN)/mypy"
	"$(BIN)/python" -m mypy.stubtest --mypy-config-file pyproject.toml --ignore-disjoint-bases \
		--allowlist .ci/stubtest-allowlist --ignore-unused-allowlist \
		$(subst /,.,$(basename $(filter %.pyx,$(KERNELS))))
	"$(BIN)/lint-imports"

# The kernels' tests on a build with bounds checks, in a copy, so that this one stays fast.
test-checked: $(VENV)/.built $(VENV)/.test $(VENV)/.lint
	.ci/checked "$(BIN)/python"

test-installed: $(VENV)/.built $(VENV)/.lint
	.ci/installed "$(BIN)/python"

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.built: pyproject.toml setup.py $(KERNELS) | $(VENV)/pyvenv.cfg
	"$(BIN)/python" -m pip install --quiet --editable .
	touch $@

# An extra's requirements alone, so that the kernels are not built again.
$(VENV)/.test $(VENV)/.lint $(VENV)/.embedding $(VENV)/.benchmark: pyproject.toml | $(VENV)/pyvenv.cfg
	"$(BIN)/python" -c "import tomllib; extras = tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']; print(*extras['$(patsubst .%,%,$(@F))'], sep='\n')" > $@.txt
	"$(BIN)/python" -m pip install --quiet --requirement $@.txt
	touch $@
