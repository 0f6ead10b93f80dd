# SPDX-License-Identifier: GPL-2.0
#
# A driver that knows nothing of kspan, for "kspan build". As many do, it has one file for both make
# and kbuild, and sets what kspan must add to.

ifneq ($(KERNELRELEASE),)
obj-m := kspan_plain.o side/
kspan_plain-y := main.o flow.o waits.o
KBUILD_EXTRA_SYMBOLS :=
else
here := $(dir $(abspath $(firstword $(MAKEFILE_LIST))))

modules clean:
	$(MAKE) -C $(KDIR) M=$(here:/=) $@
endif
