# Tests, linters, benchmarks and fuzzers. The top-level Makefile includes this.
.PHONY: test test-sanitized test-live programs bench soak fuzz lint format

SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SUBMAKE = $(MAKE) --no-print-directory -j$(JOBS)
PYTEST = env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u CFLAGS -u LLVM UNSKIP="$(abspath $(BUILD)/unskip)" \
	PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m pytest -q -p no:cacheprovider
FUZZERS := $(basename $(notdir $(wildcard tests/fuzz/fuzz_*.c)))
UNITS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
REPLAYS := $(FUZZERS:%=$(BUILD)/tests/fuzz/%)

LIVE_TOOLS ?= /opt/unskip-live
# Which of the command-line tests run, by their paths and by their marks. No marks means all.
CLI_TESTS ?= tests/cli
MARKS ?= not slow

# One worker more than there are processors, since tests also wait.
test:
	@$(SUBMAKE) programs
	for unit in $(UNITS); do "$$unit" || exit; done
	for name in $(FUZZERS); do $(BUILD)/tests/fuzz/$$name tests/fuzz/corpus/$$name/* || exit; done
	$(PYTEST) -n $$(($(JOBS) + 1)) -m '$(MARKS)' $(CLI_TESTS)

# All of them, with the other end of the supported libraries: see tests/live/setup.sh.
test-sanitized:
	PKG_CONFIG_PATH=$(LIVE_TOOLS)/pkgconfig $(MAKE) --no-print-directory test MARKS= BUILD=$(BUILD)/sanitized \
		CFLAGS='$(SANITIZE)' LLVM=/usr/lib/llvm-19

programs: $(BUILD)/unskip $(UNITS) $(REPLAYS)

$(UNITS): %: %.o $(BUILD)/tests/unit/lab.o $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# Without libFuzzer, a fuzz target is linked with a main() that replays files.
$(REPLAYS): %: %.o $(BUILD)/tests/fuzz/common.o $(if $(FUZZING),,$(BUILD)/tests/fuzz/replay.o) $(LIBRARY)
	@$(CC) $(CFLAGS) $(if $(FUZZING),-fsanitize=fuzzer) $(LDFLAGS) -o $@ $^ $(LIBS)

# Each worker starts the servers that it needs, on loopback in a network of its own.
test-live: all
	$(PYTEST) --dist loadscope --tx '$(JOBS)*popen//python=tests/live/confine.sh $(PYTHON)' tests/live

bench: all
	UNSKIP="$(abspath $(BUILD)/unskip)" PYTHONPATH=tests:tests/support PYTHONDONTWRITEBYTECODE=1 \
		$(PYTHON) tests/bench/bench.py $(if $(CHECKOUT),--checkout "$(CHECKOUT)") $(ONLY)

# Sweeps many generated projects whose truth is known: see tests/oracle.
soak: all
	UNSKIP="$(abspath $(BUILD)/unskip)" PYTHONPATH=tests:tests/support PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -m oracle.soak $(SOAK)

FUZZ_SECONDS ?= 600
fuzz:
	@$(SUBMAKE) $(FUZZERS:%=$(BUILD)/fuzz/tests/fuzz/%) BUILD=$(BUILD)/fuzz CC=clang FUZZING=1 \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'
	for name in $(or $(ONLY),$(FUZZERS)); do mkdir -p $(BUILD)/fuzz/corpus/$$name && \
		$(BUILD)/fuzz/tests/fuzz/$$name -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=10 \
		-dict=tests/fuzz/words.dict -artifact_prefix=$(BUILD)/fuzz/$$name- \
		$(BUILD)/fuzz/corpus/$$name tests/fuzz/corpus/$$name || exit; done

C_TESTS = $(wildcard tests/*/*.c)
CXX_CODE = $(wildcard fixtures/*/*.cc fixtures/*/*/*.cc)
FORMATTED = $(SOURCES) $(C_TESTS) $(CXX_CODE) $(wildcard tool/*/*.h tool/*/*/*.h hw/*.h hw/*/*.h tests/*/*.h fixtures/*/*.h fixtures/*/*/*.h)
SCRIPTS = .ci/run $(wildcard tool/packaging/*.sh tool/packaging/*.bash tool/sweep/batch/*.sh fixtures/*.sh tests/*.sh tests/*/*.sh)
BIOME = cd tool/report && $(LIVE_TOOLS)/biome/bin/biome
tidy = printf '%s\n' $(1) | xargs -P $(JOBS) -I{} clang-tidy --quiet {}
# A third of the usual steps for each function: the few that need more would take most of the time.
ANALYZER_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=75000
NO_ANALYZER := '--checks=-clang-analyzer-*'

lint: all
	sh tests/layers.sh
	@sh tests/circles.sh $(filter $(BUILD)/tool/% $(BUILD)/hw/%,$(OBJECTS))
	clang-format --dry-run --Werror $(FORMATTED)
	shellcheck $(SCRIPTS)
	zsh -n tool/packaging/completion.zsh
	$(PYTHON) -m flake8 tests
	tsc --project tool/report
	$(BIOME) check --error-on-warnings
	@echo 'clang-tidy, with the analyzer on the source'
	@$(call tidy,$(SOURCES)) -- $(COMPILE) -Werror $(ANALYZER_BUDGET)
	@$(call tidy,$(C_TESTS)) $(NO_ANALYZER) -- $(COMPILE) -Werror
	@$(call tidy,$(CXX_CODE)) $(NO_ANALYZER) -- -std=c++17 -Ifixtures/tinyq/src -DSDK_VERSION=235 -Ifixtures/qnn/src

format:
	clang-format -i $(FORMATTED)
	$(BIOME) format --write

-include $(wildcard $(BUILD)/tests/*/*.d)
