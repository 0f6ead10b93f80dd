# SPDX-License-Identifier: GPL-2.0
#
# "kspan build" names this in MAKEFILES, so every make that it leads to reads it first. In those of
# kbuild, it puts $(KSPAN_WRAPPER) before the compiler of each object that is part of a module.

# A driver's Makefile may look for itself at either end of this list.
MAKEFILE_LIST := $(filter-out %/kspan-build.mk,$(MAKEFILE_LIST))

# What kbuild and the driver will set is not known yet. make expands GPATH once it has read them all.
GPATH = $(if $(and $(objtree),$(filter %/Makefile.build %/Makefile.modpost,$(MAKEFILE_LIST))), \
	  $(eval $(value kspan-late)))

define kspan-late
ifneq ($(filter-out 0 n,$(KSPAN_DISABLE)),)
$(error KSPAN_DISABLE leaves out what kspan build puts in; drop one of them)
endif
include $(KSPAN)/include/kspan.mk

ifneq ($(filter %/Makefile.build,$(MAKEFILE_LIST)),)
# Files are named from an external driver's top directory, and otherwise from the kernel's.
kspan-top := $(patsubst %/,%,$(if $(KBUILD_EXTMOD),$(or $(srcroot),$(KBUILD_EXTMOD)),$(src)))
kspan-flags := -I$(kspan-include) $(if $(KBUILD_EXTMOD),$(addprefix -fmacro-prefix-map=, \
		 ./= $(sort $(kspan-top)/= $(abspath $(kspan-top))/=)))
override KBUILD_CFLAGS_MODULE := $(filter-out $(kspan-flags),$(KBUILD_CFLAGS_MODULE)) $(kspan-flags)

kspan-cc := $(CC)
override CC = $(if $(part-of-module),$(KSPAN_WRAPPER) $(kspan-top) )$(kspan-cc)
$(file >>$(KSPAN_BUILD_DIR)/objects,$(abspath $(real-obj-m)))
$(file >>$(KSPAN_BUILD_DIR)/modules,$(abspath $(patsubst %.o,%.ko,$(filter %.o,$(obj-m)))))
else ifeq ($(KBUILD_EXTMOD),)
# Inside the kernel's own build, modpost takes no KBUILD_EXTRA_SYMBOLS.
modpost-args += $(addprefix -i ,$(kspan-symbols))
endif
endef
