# `make` builds build/unskip. README.md names the other targets.
VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
JOBS := $(shell nproc)

# The libclang that libclang-dev stands for, or else the newest one; LLVM=/some/prefix picks another.
LLVM ?= $(or $(shell dpkg-query -W -f '$${Depends}' libclang-dev 2>/dev/null | sed -n 's,.*libclang-\([0-9]*\)-dev.*,/usr/lib/llvm-\1,p'),\
	$(lastword $(sort $(patsubst %/include/clang-c,%,$(wildcard /usr/lib/llvm-*/include/clang-c)))),/usr)
LLVM := $(strip $(LLVM))
# Debian 13 has libclang-19.so.1 in place of libclang.so.1. A bare libclang.so needs the development package.
LIBCLANG = $(firstword $(foreach name,libclang.so.1 libclang-[0-9]*.so.1 libclang.so,$(wildcard $(LLVM)/lib/$(name))) libclang.so)
PACKAGES := glib-2.0 libpcre2-8 libgit2 yaml-0.1 jansson sqlite3

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat-security -Wvla
COMPILE = -std=gnu11 -D_GNU_SOURCE -I. -isystem $(LLVM)/include $(PACKAGE_FLAGS) \
	-DUNSKIP_VERSION='"$(VERSION)"' -DUNSKIP_LIBCLANG='"$(LIBCLANG)"' $(WARNINGS) $(CPPFLAGS)
PACKAGE_FLAGS = $(eval PACKAGE_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) libcurl)))$(PACKAGE_FLAGS)
LIBS = $(shell pkg-config --libs $(PACKAGES)) -lm -ldl -pthread

SOURCES := $(sort $(wildcard tool/*/*.c tool/*/*/*.c hw/*.c hw/*/*.c))
EMBEDDED := $(sort $(wildcard rules/*.yaml hw/presets/*/*.yaml) $(wildcard tool/*/*.inc tool/*/*/*.inc) $(wildcard tool/report/page.* tool/report/script/*.js) tool/cli/init.yaml.in \
	tool/docs/unskip.1.in $(wildcard tool/packaging/completion.*) \
	$(wildcard tool/sweep/batch/*.sh tool/sweep/batch/*.ps1))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o $(BUILD)/frameworks.o $(BUILD)/hw_runners.o
LIBRARY := $(filter-out $(BUILD)/tool/cli/%,$(OBJECTS))

.PHONY: all setup setup-live demo demo-qnn install uninstall deb clean
.DELETE_ON_ERROR:
# Goals such as `setup demo` run in order; each builds in parallel by itself.
all:
	@$(MAKE) --no-print-directory -j$(JOBS) $(BUILD)/unskip

$(BUILD)/unskip: $(OBJECTS)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(COMPILE) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/embedded.o: $(EMBEDDED) tool/packaging/embed.sh
	@mkdir -p $(@D)
	@sh tool/packaging/embed.sh $(EMBEDDED) | $(CC) -I. $(CFLAGS) -x c -c -o $@ -

# A table of the modules in a folder, so that a new one needs no row: $(call table,TYPE,HEADER,FILES), named as the target.
table = sh tool/packaging/table.sh $(basename $(@F)) $(1) $(2) $(3) | $(CC) $(COMPILE) $(CFLAGS) -x c -c -o $@ -

# A program with the headers of several belongs to the first. Tests of any framework may use GoogleMock.
LAST_FRAMEWORKS := $(patsubst %,tool/frameworks/%.c,boost gtest acl)
$(BUILD)/frameworks.o: $(wildcard tool/frameworks/*.c) tool/packaging/table.sh
	@mkdir -p $(@D)
	@$(call table,Framework,tool/frameworks/framework.h,$(sort $(filter-out $(LAST_FRAMEWORKS) %.sh,$^)) $(LAST_FRAMEWORKS))

# Messages name the runners in this order, and any new one after them.
FIRST_RUNNERS := $(patsubst %,hw/runners/%.c,gtest command onnx acl catch2 doctest boost)
$(BUILD)/hw_runners.o: $(wildcard hw/runners/*.c) tool/packaging/table.sh
	@mkdir -p $(@D)
	@$(call table,HwRunner,hw/runners/runner.h,$(FIRST_RUNNERS) $(sort $(filter %.c,$^)))

setup:
	sh tool/packaging/setup.sh

setup-live:
	sh tests/live/setup.sh

demo: all
	sh fixtures/demo.sh "$(abspath $(BUILD)/unskip)"

# The release of the PyPI package onnxruntime-qnn that the demo sweeps on.
QNN_RELEASE ?= 2.7.0
demo-qnn: setup
	@$(MAKE) --no-print-directory all
	sh fixtures/install-qnn.sh "$(abspath $(BUILD)/qnn)" $(QNN_RELEASE)
	sh fixtures/demo-qnn.sh "$(abspath $(BUILD)/unskip)" "$(abspath $(BUILD)/qnn)" $(QNN_RELEASE)

INSTALLED := bin/unskip share/man/man1/unskip.1 share/bash-completion/completions/unskip \
	$(if $(filter /usr,$(PREFIX)),share/zsh/vendor-completions,share/zsh/site-functions)/_unskip
TARGET = $(DESTDIR)$(PREFIX)

install: all
	for kind in man bash zsh; do $(BUILD)/unskip --generate=$$kind >$(BUILD)/unskip.$$kind || exit; done
	install -D -m 755 $(BUILD)/unskip "$(TARGET)/$(word 1,$(INSTALLED))"
	install -D -m 644 $(BUILD)/unskip.man "$(TARGET)/$(word 2,$(INSTALLED))"
	install -D -m 644 $(BUILD)/unskip.bash "$(TARGET)/$(word 3,$(INSTALLED))"
	install -D -m 644 $(BUILD)/unskip.zsh "$(TARGET)/$(word 4,$(INSTALLED))"
	install -D -m 644 -t "$(TARGET)/share/doc/unskip" tool/docs/*.md tool/docs/*.png
	install -D -m 644 -t "$(TARGET)/share/doc/unskip/examples" tool/docs/examples/*

uninstall:
	rm -f $(foreach file,$(INSTALLED),"$(TARGET)/$(file)")
	rm -rf "$(TARGET)/share/doc/unskip"

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) --no-print-directory install PREFIX=/usr DESTDIR=$(BUILD)/deb/root
	sh tool/packaging/deb.sh $(BUILD) $(VERSION) $(LIBCLANG)

clean:
	rm -rf $(BUILD)

include tests/tests.mk
-include $(OBJECTS:.o=.d)
