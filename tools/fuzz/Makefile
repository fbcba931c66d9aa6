# SPDX-License-Identifier: GPL-2.0
# One libFuzzer program for each parser, from the source that ships. See "run".

BUILD		?= build
MODULE		:= ../../module
REPORTER	:= ../reporter
FUZZERS		:= headers match iomem saved tables filters ruleset state when json

FUZZ_CC		?= clang
SANITIZE	:= -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
# The stack's depth would differ from run to run.
COVERAGE	:= -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth
COMPILE		:= $(FUZZ_CC) $(SANITIZE) $(COVERAGE) -std=gnu11 \
		   -D_GNU_SOURCE -Wall -Werror -MMD -MP -c
AS_KERNEL	:= -I$(MODULE) -include kernel.h -idirafter $(BUILD)/include \
		   -funsigned-char -Wno-unused-function

all: $(FUZZERS:%=$(BUILD)/%)

$(BUILD)/headers: $(BUILD)/module/drops/headers.o
$(BUILD)/match: $(BUILD)/module/drops/filter.o $(BUILD)/module/drops/protocols.o
$(BUILD)/iomem: $(BUILD)/module/memory/iomem.o
$(BUILD)/saved: $(BUILD)/mutate.o
$(BUILD)/saved $(BUILD)/tables $(BUILD)/filters $(BUILD)/ruleset $(BUILD)/state \
$(BUILD)/when $(BUILD)/json: \
	$(BUILD)/reporter/libreporter.a

$(FUZZERS:%=$(BUILD)/%): $(BUILD)/%: $(BUILD)/%.o
	$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer -o $@ $(filter %.o,$^) $(filter %.a,$^) \
		-lsmartcols -lmnl -lz

$(BUILD)/saved.o $(BUILD)/tables.o $(BUILD)/filters.o $(BUILD)/ruleset.o \
$(BUILD)/state.o $(BUILD)/when.o $(BUILD)/json.o $(BUILD)/mutate.o: $(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -I$(REPORTER) -o $@ $<

$(BUILD)/%.o: %.c | $(BUILD)/include
	$(COMPILE) $(AS_KERNEL) -o $@ $<

$(BUILD)/module/%.o: $(MODULE)/%.c | $(BUILD)/include
	@mkdir -p $(@D)
	$(COMPILE) $(AS_KERNEL) -o $@ $<

# kernel.h stands in for every header that libc does not bring.
$(BUILD)/include: $(wildcard $(MODULE)/*/*.[ch])
	mkdir -p $@/linux
	sed -n 's|^#include <\(linux/[^/]*\)>|$@/\1|p' $^ | sort -u | xargs touch -a $@

# The reporter's own rules build it, and the linker takes what a parser needs.
REPORTER_SOURCES := $(filter-out %/main.c $(REPORTER)/build/%, \
	$(wildcard $(addprefix $(REPORTER)/,*.c */*.c */*/*.c)))
REPORTER_OBJECTS := $(patsubst $(REPORTER)/%.c,$(abspath $(BUILD))/reporter/%.o, \
	$(REPORTER_SOURCES) $(REPORTER)/knowledge.c)

$(BUILD)/reporter/libreporter.a: FORCE
	$(MAKE) -C $(REPORTER) BUILD=$(abspath $(@D)) CC=$(FUZZ_CC) \
		CFLAGS='$(SANITIZE) $(COVERAGE)' $(REPORTER_OBJECTS)
	$(RM) $@
	$(AR) qcs $@ $(REPORTER_OBJECTS)

-include $(wildcard $(BUILD)/*.d $(BUILD)/module/*/*.d)

.PHONY: all FORCE
