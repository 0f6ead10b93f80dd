# SPDX-License-Identifier: GPL-2.0
#
# In a driver's top Kbuild:	include $(KSPAN)/include/kspan.mk
# On its make line:		KSPAN=/absolute/path/of/kspan [KSPAN_DISABLE=1]

kspan-root := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))..)

subdir-ccflags-y += -I$(kspan-root)/include

ifneq ($(filter-out 0 n,$(KSPAN_DISABLE)),)
subdir-ccflags-y += -DKSPAN_DISABLE

# A driver whose Makefile doubles as its Kbuild is also read outside kbuild.
else ifneq ($(KERNELRELEASE),)

# A site's file is named from the driver's root, wherever it was built.
subdir-ccflags-y += -fmacro-prefix-map=$(src)/=

# A kernel with kspan in its tree has the symbols, and its headers come before ours.
ifndef CONFIG_KSPAN_IN_TREE

# The override keeps ours when the variable is also on the command line.
override KBUILD_EXTRA_SYMBOLS := $(sort $(KBUILD_EXTRA_SYMBOLS) $(kspan-root)/Module.symvers)

# Symbols from another kernel's build would link in silence and fail at insmod.
# Cleaning needs neither.
ifeq ($(filter %Makefile.clean,$(MAKEFILE_LIST)),)
kspan-release := $(shell cut -d'"' -f2 $(objtree)/include/generated/utsrelease.h)
kspan-built := $(shell test -f $(kspan-root)/Module.symvers && \
	grep -aqsF 'vermagic=$(kspan-release) ' $(kspan-root)/kmod/kspan.ko && echo y)
ifneq ($(kspan-built),y)
$(error kspan is not built for kernel $(kspan-release); run: make -C $(kspan-root) KDIR=$(abspath $(objtree)))
endif
endif

endif # CONFIG_KSPAN_IN_TREE
endif
