# SPDX-License-Identifier: GPL-2.0

obj-m := netdropmon.o

# Each source of events is a folder of module/. A source may call the hooks.h
# of those that follow it here, and they start in this order.
ndm_sources := drops bypass latency memory tcp

# The objects for all C files in these folders.
ndm_objects = $(patsubst $(src)/%.c,%.o,$(filter-out %.mod.c %/detect.c, \
	$(sort $(wildcard $(1:%=$(src)/%/*.c)))))

netdropmon-y := $(call ndm_objects,module \
	$(addprefix module/,compat core $(ndm_sources)))

ndm_version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)
ccflags-y := -I$(src)/module -I$(obj)/module -DNDM_VERSION='"$(ndm_version)"'
ccflags-y += -D'NDM_SOURCES(x)=$(foreach name,$(ndm_sources),x($(name)))'

# As in kernel/trace: a tracer is not traced, which saves a nop in each call.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

# The compile tests run again whenever the kernel or the compiler changes.
ndm_features := module/compat/features.h

quiet_cmd_ndm_detect = DETECT  $@
      cmd_ndm_detect = $(CONFIG_SHELL) $(src)/module/compat/detect.sh $< \
	$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) \
	-include $(srctree)/include/linux/compiler_types.h \
	$(KBUILD_CPPFLAGS) $(filter-out -Werror,$(KBUILD_CFLAGS)) -DMODULE \
	-DKBUILD_MODNAME='"detect"' -DNDM_KERNEL='"$(KERNELRELEASE)"' >$@

$(obj)/$(ndm_features): $(src)/module/compat/detect.c \
			$(src)/module/compat/detect.sh FORCE
	$(call if_changed,ndm_detect)

targets += $(ndm_features)
clean-files += $(ndm_features)
$(addprefix $(obj)/,$(netdropmon-y)): $(obj)/$(ndm_features)

# Each suite includes the source that it tests, so this needs no exports.
# It is built only on request, since distributions' kernels have KUnit too.
ifeq ($(CONFIG_NETDROPMON_KUNIT_TEST),m)
obj-m += module/tests/netdropmon_kunit.o
module/tests/netdropmon_kunit-y := $(call ndm_objects,module/tests)
$(addprefix $(obj)/,$(module/tests/netdropmon_kunit-y)): $(obj)/$(ndm_features)
endif
