# SPDX-License-Identifier: GPL-2.0
PREFIX		?= /usr/local
BINDIR		?= $(PREFIX)/bin
UNITDIR		?= $(PREFIX)/lib/systemd/system
SHAREDIR	?= $(PREFIX)/share/netdropmon

UNITS		:= netdropmon-metrics.service netdropmon-metrics.timer
SHARED		:= alerts.yml dashboard.json

all:

install:
	install -D -m 644 -t $(DESTDIR)$(UNITDIR) $(UNITS)
	sed -i 's|^ExecStart=/usr/bin/|ExecStart=$(BINDIR)/|' \
		$(DESTDIR)$(UNITDIR)/netdropmon-metrics.service
	install -D -m 644 -t $(DESTDIR)$(SHAREDIR) $(SHARED)

uninstall:
	rm -f $(addprefix $(DESTDIR)$(UNITDIR)/,$(UNITS)) \
		$(addprefix $(DESTDIR)$(SHAREDIR)/,$(SHARED))
	[ ! -d $(DESTDIR)$(SHAREDIR) ] || \
		rmdir --ignore-fail-on-non-empty $(DESTDIR)$(SHAREDIR)

.PHONY: all install uninstall
