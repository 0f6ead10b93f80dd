# SPDX-License-Identifier: GPL-2.0
#
# In a driver's top Kbuild:	include $(KSPAN)/include/kspan.mk
# On its make line:		KSPAN=/absolute/path [KSPAN_DISABLE=1]
#
# The path is that of a built checkout, or the prefix that kspan is installed under.

kspan-mk := $(lastword $(MAKEFILE_LIST))

# The driver's Makefile may go on to look for itself at the end of this list.
MAKEFILE_LIST := $(filter-out $(kspan-mk),$(MAKEFILE_LIST))

# A Makefile that doubles as a Kbuild is also read by a plain make, which has no $(objtree).
# Nothing is done then, nor for a second include.
ifneq ($(if $(kspan-root),,$(and $(objtree),$(obj)$(KSPAN_WRAPPER))),)

kspan-root := $(abspath $(dir $(kspan-mk))..)

# Installed, the headers have a directory of their own, as the C library's must stay out of sight.
kspan-installed := $(wildcard $(kspan-root)/include/kspan/kspan.h)
kspan-include := $(kspan-root)/include$(if $(kspan-installed),/kspan)

# This is added only as each recipe runs, to whatever the Makefile has set by then. Every target
# inherits it from kbuild's goal, and it is exported to subdirectories. A private variable would
# not reach them with make 4.4. Under "kspan build", kspan-build.mk adds the flags.
ifeq ($(KSPAN_WRAPPER),)
$(or $(MAKECMDGOALS),$(obj)/): override KBUILD_CPPFLAGS += $(kspan-cppflags)
endif
kspan-cppflags := -I$(kspan-include)

ifneq ($(filter-out 0 n,$(KSPAN_DISABLE)),)
kspan-cppflags += -DKSPAN_DISABLE
else

# A site's file is named from the driver's root, wherever it was built.
kspan-cppflags += -fmacro-prefix-map=$(src)/=

# Cleaning needs no symbols. A kernel with kspan in its tree has them, and its headers come first.
ifeq ($(filter %Makefile.clean,$(MAKEFILE_LIST))$(CONFIG_KSPAN_IN_TREE),)

# Symbols from another kernel's build would link in silence and fail at insmod.
kspan-release := $(shell cut -d'"' -f2 $(objtree)/include/generated/utsrelease.h)
kspan-kdir := $(abspath $(objtree))

ifeq ($(kspan-installed),)
kspan-symbols := $(shell grep -aqsF 'vermagic=$(kspan-release) ' $(kspan-root)/kmod/kspan.ko && \
		   ls $(kspan-root)/Module.symvers 2>/dev/null)
kspan-remedy := run: make -C $(kspan-root) KDIR=$(kspan-kdir)
else
kspan-version := $(shell sed -n 's/.*define KSPAN_VERSION.*"\(.*\)"/\1/p' \
		   $(kspan-include)/uapi/kspan.h)
kspan-symbols := $(firstword $(wildcard \
		   $(INSTALL_MOD_PATH)/lib/modules/$(kspan-release)/updates/kspan/Module.symvers \
		   /var/lib/dkms/kspan/$(kspan-version)/$(kspan-release)/*/module/Module.symvers))
ifneq ($(wildcard /usr/src/kspan-$(kspan-version)/dkms.conf),)
kspan-remedy := as root, run: dkms install kspan/$(kspan-version) -k $(kspan-release) \
		--kernelsourcedir $(kspan-kdir)
else
kspan-remedy := in kspan's source, run: make modules_install KDIR=$(kspan-kdir)$(if \
		$(INSTALL_MOD_PATH), INSTALL_MOD_PATH=$(INSTALL_MOD_PATH))
endif
endif

ifeq ($(kspan-symbols),)
$(error kspan is not built for kernel $(kspan-release); $(kspan-remedy))
endif

# This is added only as modpost runs, to whatever the Makefile or the command line has set by then.
kspan-extra := $(filter-out $(realpath $(KBUILD_EXTRA_SYMBOLS)),$(realpath $(kspan-symbols)))
%.symvers: override private KBUILD_EXTRA_SYMBOLS += $(kspan-extra)

endif
endif
endif
