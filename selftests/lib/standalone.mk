# SPDX-License-Identifier: GPL-2.0
# The targets of kselftest's lib.mk, for hosts that have no kernel source.

OUTPUT ?= $(CURDIR)
TEST_GEN_FILES := $(addprefix $(OUTPUT)/,$(TEST_GEN_FILES))

all: $(TEST_GEN_FILES)

run_tests: all
	@. ./settings; failed=0; for test in $(TEST_PROGS); do \
		echo "# selftests: netdropmon: $$test"; \
		NETDROPMON_TRAFFIC=$(OUTPUT)/traffic timeout $$timeout ./$$test; \
		case $$? in 0|4) ;; *) failed=1 ;; esac; \
	done; exit $$failed

install: all
	$(if $(INSTALL_PATH),,$(error set INSTALL_PATH to use install))
	mkdir -p $(INSTALL_PATH)
	cp -R $(TEST_PROGS) $(TEST_GEN_FILES) $(TEST_FILES) $(INSTALL_PATH)

clean:
	$(RM) $(TEST_GEN_FILES)

.PHONY: all run_tests install clean
