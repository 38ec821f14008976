PYTHON ?= python3
EXTRAS ?= dev,browser,ocr,cluster,benchmarks
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder

# Many containers set this, and every process that the demo or a test starts would compile all its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-long check format pins

demo: .venv/.product
	$(BIN)/gleanery demo $(ARGS)

test: .venv/.everything
	$(PYTEST) -m 'not long' $(ARGS)

test-long: .venv/.everything
	$(PYTEST) -m long $(ARGS)

check: .venv/.everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.everything
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

pins: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --no-header --no-annotate --quiet -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet -p .venv -c constraints.txt -e .
	touch $@

.venv/.everything: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet -p .venv -c constraints.txt -e '.[$(EXTRAS)]'
	touch $@ .venv/.product
