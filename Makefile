PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-page test-rest lint wheels test-lowest bench lock

run:
	$(PYTHON) run.py

test: .venv/test.done
	$(BIN)/lloydlab compile
	$(MAKE) --jobs 2 --keep-going --no-print-directory test-page test-rest

test-page:
	$(BIN)/pytest --quiet tests/page

test-rest:
	$(BIN)/pytest --quiet --ignore=tests/page

lint: .venv/test.done node_modules/.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --no-install biome ci static

# Every pinned package has a wheel wherever the README's command is to work, so that nobody needs a compiler.
PYTHONS := 3.11 3.12 3.13 3.14 3.15
PLATFORMS := aarch64-apple-darwin x86_64-pc-windows-msvc x86_64-manylinux_2_28 aarch64-manylinux_2_28
wheels: .venv/test.done
	for python in $(PYTHONS); do for platform in $(PLATFORMS); do \
	  $(BIN)/uv pip compile --quiet --only-binary :all: --python-version $$python --python-platform $$platform \
	    requirements.txt >/dev/null || { echo "No wheels for Python $$python on $$platform."; exit 1; }; \
	done; done

# The tests, with the oldest release of each dependency that pyproject.toml allows.
test-lowest: .venv/test.done
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct --extra dask -r pyproject.toml
	$(BIN)/uv pip install --quiet --python .venv-lowest --editable '.[test]'
	NUMBA_CACHE_DIR=$(CURDIR)/.venv-lowest/numba .venv-lowest/bin/lloydlab compile
	NUMBA_CACHE_DIR=$(CURDIR)/.venv-lowest/numba .venv-lowest/bin/pytest

# make bench DATA=DIR adds the public tables in DIR, laid out as docs/performance.md says.
bench: .venv-bench/done .venv/test.done
	.venv-bench/bin/python -m benchmarks.engine $(if $(DATA),--data $(DATA))
	.venv-bench/bin/python -m benchmarks.defaults $(if $(DATA),--data $(DATA))
	.venv-bench/bin/python -m benchmarks.search $(if $(DATA),--data $(DATA))
	$(BIN)/python -m benchmarks.upload shapes

LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
lock: .venv/app.done
	$(BIN)/pip install --quiet uv
	$(LOCK) --output-file requirements.txt
	$(LOCK) --extra test --extra lint --constraint requirements.txt --output-file requirements-dev.txt

.venv-bench/done: benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --requirement benchmarks/requirements.txt --editable .
	touch $@

.venv/app.done: requirements.txt
	$(PYTHON) run.py --version

.venv/test.done: .venv/app.done requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@

node_modules/.done: package-lock.json
	npm ci --no-audit --no-fund
	touch $@
