# SPDX-License-Identifier: GPL-2.0
PREFIX		?= /usr/local
BINDIR		?= $(PREFIX)/bin
UNITDIR		?= $(PREFIX)/lib/systemd/system
SHAREDIR	?= $(PREFIX)/share/netdropmon

UNITS		:= netdropmon-metrics.service netdropmon-metrics.timer
UNITS		+= netdropmon-findings.service netdropmon-findings.timer
UNITS		+= netdropmon-save.service netdropmon-save.timer \
		   netdropmon-save-at-shutdown.service
SHARED		:= alerts.yml dashboard.json
SCRIPTS		:= save-and-prune

all:

install:
	install -D -m 644 -t $(DESTDIR)$(UNITDIR) $(UNITS)
	sed -i -e 's|=/usr/bin/netdropmon|=$(BINDIR)/netdropmon|' \
		-e 's|/usr/share/netdropmon/|$(SHAREDIR)/|' \
		$(addprefix $(DESTDIR)$(UNITDIR)/,$(UNITS))
	install -D -m 644 -t $(DESTDIR)$(SHAREDIR) $(SHARED)
	install -m 755 -t $(DESTDIR)$(SHAREDIR) $(SCRIPTS)

uninstall:
	rm -f $(addprefix $(DESTDIR)$(UNITDIR)/,$(UNITS)) \
		$(addprefix $(DESTDIR)$(SHAREDIR)/,$(SHARED) $(SCRIPTS))
	[ ! -d $(DESTDIR)$(SHAREDIR) ] || \
		rmdir --ignore-fail-on-non-empty $(DESTDIR)$(SHAREDIR)

.PHONY: all install uninstall
