# SPDX-License-Identifier: GPL-2.0
PREFIX		?= /usr/local
BINDIR		?= $(PREFIX)/bin
MANDIR		?= $(PREFIX)/share/man
BASHCOMPDIR	?= $(PREFIX)/share/bash-completion/completions
ZSHCOMPDIR	?= $(PREFIX)/share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)

CFLAGS		?= -Os
HOSTCC		?= cc
BUILD		?= build/plain
HOSTBUILD	?= build/host
PROGRAM		?= netdropmon
VERSION		:= $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' ../../dkms.conf)

WARNINGS	:= -Wall -Wextra -Wshadow -Wmissing-prototypes -Wwrite-strings \
		   -Wvla -Wno-unused-parameter -Wno-missing-field-initializers
OUR_CFLAGS	:= -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. \
		   -DVERSION='"$(VERSION)"' $(WARNINGS) \
		   -ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables
# Code on pages of its own would cost 6 KiB of padding, of 512 in all.
OUR_LDFLAGS	:= -Wl,--gc-sections -Wl,--as-needed -Wl,-z,noseparate-code
LDLIBS		:= -lsmartcols -lmnl -lz

# The tables hold many pointers, whose relocations are a twelfth of the program
# unless they are packed. glibc reads that form from 2.36 on.
PACK_RELOCS	:= -Wl,-z,pack-relative-relocs
IF_SUPPORTED	= $(shell echo 'int main(void) { _Static_assert(__GLIBC_PREREQ(2, 36), ""); }' | \
		    $(CC) -include features.h -x c - -Wl,--fatal-warnings $(1) -o /dev/null \
		    2>/dev/null && echo $(1))

SOURCES		:= $(wildcard *.c model/*.c model/*/*.c output/*.c commands/*.c host/*.c host/*/*.c \
			     why/*.c why/*/*.c)
OBJECTS		:= $(patsubst %.c,$(BUILD)/%.o,$(filter-out why/check/%,$(SOURCES))) \
		   $(BUILD)/knowledge.o

all: $(PROGRAM)

$(PROGRAM): $(OBJECTS)
	$(CC) $(CFLAGS) $(OUR_LDFLAGS) $(call IF_SUPPORTED,$(PACK_RELOCS)) $(LDFLAGS) \
		-o $@ $^ $(LDLIBS)

$(BUILD)/%.o: %.c ../../dkms.conf
	@mkdir -p $(@D)
	$(CC) $(OUR_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Causes are tried in this order.
KNOWLEDGE :=
KNOWLEDGE += lookalikes
KNOWLEDGE += bypass
KNOWLEDGE += conntrack
KNOWLEDGE += filters
KNOWLEDGE += firewall
KNOWLEDGE += programs
KNOWLEDGE += packets
KNOWLEDGE += memory
KNOWLEDGE += sockets
KNOWLEDGE += nat
KNOWLEDGE += ports
KNOWLEDGE += sources
KNOWLEDGE += routing
KNOWLEDGE += forwarding
KNOWLEDGE += neighbours
KNOWLEDGE += frames
KNOWLEDGE += virtual
KNOWLEDGE += devices
KNOWLEDGE += queues
KNOWLEDGE += segments
KNOWLEDGE += headers
KNOWLEDGE += drivers
KNOWLEDGE += connections
KNOWLEDGE += waits
KNOWLEDGE += last
KNOWLEDGE += reasons
KNOWLEDGE_FILES := $(KNOWLEDGE:%=why/knowledge/%.txt)

# A program for the build machine checks the knowledge, and packs it as C.
CHECKER		:= $(HOSTBUILD)/check-knowledge
CHECKER_SOURCES	:= $(filter-out main.c,$(wildcard *.c)) output/text.c \
		   $(wildcard model/*.c model/*/*.c why/*.c why/*/*.c)
CHECKER_OBJECTS	:= $(CHECKER_SOURCES:%.c=$(HOSTBUILD)/%.o)

$(CHECKER): $(CHECKER_OBJECTS)
	$(HOSTCC) -Wl,--gc-sections -o $@ $^ -lz

$(CHECKER_OBJECTS): $(HOSTBUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(HOSTCC) $(OUR_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/knowledge.c: $(CHECKER) $(KNOWLEDGE_FILES) Makefile
	@mkdir -p $(@D)
	$(CHECKER) $(KNOWLEDGE_FILES) >$@

$(BUILD)/knowledge.o: $(BUILD)/knowledge.c
	$(CC) $(OUR_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# build/sanitized/netdropmon, under ASan and UBSan.
sanitized: $(CHECKER)
	$(MAKE) BUILD=build/sanitized PROGRAM=build/sanitized/netdropmon \
		CFLAGS='-g -O1 -fasynchronous-unwind-tables -fsanitize=address,undefined -fno-sanitize-recover=all'

check: $(PROGRAM) sanitized
	@tests/run $(TESTS)

install: $(PROGRAM)
	install -D -m 755 $(PROGRAM) $(DESTDIR)$(BINDIR)/netdropmon
	install -D -m 644 ../../Documentation/netdropmon.8 $(DESTDIR)$(MANDIR)/man8/netdropmon.8
	install -D -m 644 completion/netdropmon.bash $(DESTDIR)$(BASHCOMPDIR)/netdropmon
	install -D -m 644 completion/netdropmon.zsh $(DESTDIR)$(ZSHCOMPDIR)/_netdropmon

uninstall:
	rm -f $(DESTDIR)$(BINDIR)/netdropmon $(DESTDIR)$(MANDIR)/man8/netdropmon.8 \
		$(DESTDIR)$(BASHCOMPDIR)/netdropmon $(DESTDIR)$(ZSHCOMPDIR)/_netdropmon

clean:
	rm -rf build netdropmon

-include $(OBJECTS:.o=.d) $(CHECKER_OBJECTS:.o=.d)

.DELETE_ON_ERROR:
.PHONY: all sanitized check install uninstall clean
