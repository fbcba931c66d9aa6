# SPDX-License-Identifier: GPL-2.0
#
#   make [OUTPUT=DIR]                 build the traffic helper
#   make run_tests                    run every test, as root
#   make install INSTALL_PATH=DIR     copy what the tests need to run elsewhere
#
# The rules are kselftest's when its lib.mk is found: in the parent directory,
# in the kernel source at KDIR, or at LIB_MK.

TEST_PROGS := $(sort $(wildcard *.sh))
TEST_GEN_FILES := traffic
TEST_FILES := lib rulesets config settings $(wildcard ../netdropmon.ko testnic/*.ko \
	../tools/reporter/netdropmon ../tools/packaging/monitoring/alerts.yml \
	../tools/packaging/monitoring/netdropmon-findings.service \
	../tools/packaging/monitoring/netdropmon-metrics.service \
	../Documentation/ABI/testing/debugfs-netdropmon)

CFLAGS += -O2 -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE=

LIB_MK ?= $(firstword $(wildcard ../lib.mk \
	$(KDIR)/tools/testing/selftests/lib.mk) lib/standalone.mk)
include $(LIB_MK)

$(OUTPUT)/traffic: $(wildcard helpers/*.c helpers/*.h)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) $(LDLIBS)
