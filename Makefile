# Every target works in .conda/, whatever ROS or conda the shell has sourced.
IN_ENV := tools/isolated sh -c '. .conda/activate && exec "$$@"' sh

.PHONY: env run test test-wall-clock test-others lint bench

# Does nothing unless environment.yml or pyproject.toml changed since the last finished build.
env:
	@tools/isolated python3 tools/build_env.py

run: env
	@$(IN_ENV) hbrl up lifting

# Robots on the wall clock are steered late if another test takes the processor. Their tests mostly
# sleep, so the others run meanwhile, in only the time that would be idle.
WALL_CLOCK := $(patsubst %,tests/ros/test_%.py,hardware safety stand_in_faults) \
	tests/mux/test_over_ros.py $(wildcard tests/robots/*/test_hardware.py)

test: env
	@$(MAKE) --no-print-directory --jobs=2 --keep-going test-wall-clock test-others

test-wall-clock:
	@$(IN_ENV) pytest -q $(WALL_CLOCK)

test-others:
	@$(IN_ENV) chrt --idle 0 pytest -q -n 2 --dist worksteal $(addprefix --ignore=,$(WALL_CLOCK))

lint: env
	@$(IN_ENV) ruff check
	@$(IN_ENV) ruff format --check
	@$(IN_ENV) mypy
	@$(IN_ENV) lint-imports --no-logo

# With only a loopback interface, no ROS, Gazebo or dask traffic can leave the machine.
OFFLINE := unshare --map-root-user --net sh -c 'ip link set lo up && exec "$$@"' sh

bench: env
	@$(IN_ENV) python -m pip install --quiet --no-build-isolation --editable '.[bench]'
	@$(OFFLINE) $(IN_ENV) tools/bench bench.md $(sort $(wildcard benchmarks/*.py))
