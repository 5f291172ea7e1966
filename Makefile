# Every target works in .conda/, whatever ROS or conda the shell has sourced.
IN_ENV := tools/isolated sh -c '. .conda/activate && exec "$$@"' sh

.PHONY: env run test lint bench

# Does nothing unless environment.yml or pyproject.toml changed since the last finished build.
env:
	@tools/isolated python3 tools/build_env.py

run: env
	@$(IN_ENV) hbrl up lifting

test: env
	@$(IN_ENV) pytest -n 2

lint: env
	@$(IN_ENV) ruff check
	@$(IN_ENV) ruff format --check
	@$(IN_ENV) mypy
	@$(IN_ENV) lint-imports --no-logo

bench: env
	@$(IN_ENV) python -m pip install --quiet --no-build-isolation --editable '.[bench]'
	@for script in $(sort $(wildcard benchmarks/*.py)); do $(IN_ENV) python $$script || exit; done
