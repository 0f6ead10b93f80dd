# SPDX-License-Identifier: GPL-2.0
#
# The entry points. kbuild reads Kbuild, not this file.

KDIR ?= /lib/modules/$(shell uname -r)/build

MAKEFLAGS += --no-print-directory

.PHONY: all module tool demo bench test test-all lint clean help

# The tool first: it is worth having even where there are no kernel headers.
all: tool
	@$(MAKE) module

tool:
	@$(MAKE) -C user

module:
	@test -f "$(KDIR)/Makefile" || { \
		echo "kspan.ko needs kernel headers, and $(KDIR) has none;" \
		     "install linux-headers-$$(uname -r), or set KDIR" >&2; \
		exit 1; }
	@$(MAKE) -C "$(KDIR)" M="$(CURDIR)" modules

demo:
	@selftests/vm/setup demo
	@Documentation/samples/nvme/demo $(if $(KERNEL),--kernel "$(KERNEL)")

bench:
	@selftests/vm/setup bench
	@selftests/bench/run $(if $(KERNEL),--kernel "$(KERNEL)") $(PARTS)

test:
	@selftests/vm/setup test
	@selftests/run $(KERNEL:%=--kernel "%") $(TESTS:%='%')

test-all:
	@selftests/vm/setup test
	@selftests/all

lint:
	@selftests/vm/setup lint
	@selftests/lint $(KERNEL:%=--kernel "%") $(CHECKS)

# kbuild's own clean would need the headers that the module was built with.
clean:
	@$(MAKE) -C user clean
	@find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' \
		-o -name '*.mod' -o -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.o.d' \
		-o -name Module.symvers -o -name modules.order \) -exec rm -f {} +

help:
	@echo 'make          build kmod/kspan.ko and user/kspan [KDIR= ARCH= CROSS_COMPILE= NO_BPF=1]'
	@echo 'make module   build only kmod/kspan.ko'
	@echo 'make tool     build only user/kspan'
	@echo 'make clean    remove what those built'
	@echo
	@echo 'These install the Debian packages that they need, and run kernels in QEMU:'
	@echo "make demo     time Linux's NVMe driver"
	@echo 'make bench    measure kspan and its peers [PARTS="peers targets scale nvme reads captures"]'
	@echo 'make test     run the tests [TESTS="unit cli kernel NAME..."]'
	@echo 'make test-all those on every kernel, with torture and fuzzing; it takes hours'
	@echo 'make lint     run the static checks [CHECKS="checkpatch kernel tidy shell page"]'
	@echo 'All but test-all take KERNEL=6.1, 6.12, 6.12-rt, debug or the path of a built kernel tree.'
