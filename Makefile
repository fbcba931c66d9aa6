# SPDX-License-Identifier: GPL-2.0
# Objects and flags are in Kbuild: DKMS calls kbuild without this file.

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
KERNEL ?= 6.12
export DESTDIR PREFIX

.PHONY: all module reporter headers clean html help
.PHONY: install install-module install-tools uninstall dist deb rpm image
.PHONY: demo shell lint kunit selftest check test test-all torture fuzz bench

all: module reporter

module: headers
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

reporter:
	$(MAKE) -C tools/reporter

headers:
	@tools/packaging/need-headers '$(KDIR)'

html:
	sphinx-build -q -W --keep-going -E -b html Documentation Documentation/output

clean:
	if [ -e $(KDIR)/Makefile ]; then $(MAKE) -C $(KDIR) M=$(CURDIR) clean; fi
	$(MAKE) -C tools/reporter clean
	$(MAKE) -C selftests clean
	$(RM) -r Documentation/output dist

# The reporter is built first, so that its failure leaves nothing installed.
install: reporter
	$(MAKE) install-module
	$(MAKE) install-tools

install-module:
	@tools/packaging/module install '$(KDIR)'

install-tools:
	$(MAKE) -C tools/reporter install
	$(MAKE) -C tools/packaging/monitoring install

uninstall:
	@tools/packaging/module uninstall
	$(MAKE) -C tools/reporter uninstall
	$(MAKE) -C tools/packaging/monitoring uninstall

dist deb rpm:
	@tools/packaging/$@

image: reporter
	@tools/packaging/image $(MODULES)

demo:
	@tools/vm/demo $(KERNEL)

shell:
	@tools/vm/shell $(KERNEL)

lint:
	@tools/ci/setup
	@tools/ci/lint $(FILES)

kunit:
	@tools/ci/setup
	@tools/ci/kunit

selftest:
	@tools/ci/setup
	@tools/ci/selftest $(if $(TESTS),-v) $(KERNEL) $(TESTS)

check test test-all:
	@tools/ci/$@

torture:
	@tools/vm/setup
	@tools/torture/run $(addprefix -t,$(DURATION)) $(addprefix -l,$(LOADS)) \
		$(addprefix -s,$(SEED)) $(if $(filter command,$(origin KERNEL)),$(KERNEL))

fuzz:
	@tools/fuzz/run $(addprefix -t,$(DURATION)) $(FUZZERS)

bench:
	@tools/bench/run $(if $(filter 1,$(HERE)),-H)

define HELP
make            build the module (for KDIR=, or this kernel) and the reporter
make html       build the manual in Documentation/output
make clean      remove what was built
make install    install the module through DKMS, and the reporter (PREFIX=, DESTDIR=)
make uninstall  remove them
make dist       pack a release into dist/
make deb        build the Debian packages into dist/
make rpm        build the RPMs and the source RPM into dist/
make image      build an OCI image and its DaemonSet into dist/ (IMAGE=HOST/NAME:TAG,
                MODULES= for prebuilt ones, COMPILER=no, NODE_EXPORTER=PATH)

These install the Debian packages that they need. The module runs in a guest,
under emulation unless KVM=1. KERNEL= is 5.10, 6.1, 6.12, 7, rt, debug, or one
that tools/vm/import has built.

make demo       cause some drops and delays, and explain them
make shell      get a prompt in a guest, with the module loaded
make lint       checkpatch, shellcheck, sparse and the layers (FILES= for some)
make kunit      run the KUnit suites
make selftest   run the selftests on one kernel (TESTS= for just those)
make check      lint, KUnit, the reporter's tests and a few selftests, in minutes
make test       run every test, and on four kernels what is particular to each
make test-all   on every kernel, PREEMPT_RT and arm64; other builds; every install;
                the DaemonSet on a real node
make torture    everything at once, on debug and rt (DURATION=600 LOADS=200 SEED=)
make fuzz       fuzz each parser, with no guest (DURATION=60 seconds each, FUZZERS=)
make bench      count instructions beside other tools; with HERE=1, as root,
                time them on this machine, which loads the module into it
endef

help:
	@:$(info $(HELP))
