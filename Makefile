# SPDX-License-Identifier: GPL-2.0
#
# The entry points. kbuild reads Kbuild, not this file.

# This machine's headers are of no use to a cross compiler.
ifeq ($(CROSS_COMPILE),)
KDIR ?= /lib/modules/$(shell uname -r)/build
else ifneq ($(wildcard $(KDIR)/.config),)
ARCH ?= $(shell sed -nE 's/^CONFIG_(ARM|ARM64|PPC|RISCV|S390|X86)=y/\1/p' "$(KDIR)/.config" | \
	  sed s/PPC/powerpc/ | tr A-Z a-z)
endif
NEEDS_KDIR := set KDIR to the build directory of the target's kernel
NEEDS_HEADERS := install linux-headers-$$(uname -r), or set KDIR

PREFIX ?= /usr/local
INSTALL_MOD_PATH ?= $(DESTDIR)

MAKEFLAGS += --no-print-directory

.PHONY: setup all module tool install uninstall modules_install modules_uninstall deb docs
.PHONY: demo bench test test-all lint clean help

# The tool first: it is worth having even where there are no kernel headers.
all: tool
	@$(if $(KDIR),$(MAKE) module,echo "kspan.ko is not built; for that, $(NEEDS_KDIR)" >&2)

tool:
	@$(MAKE) -C user

module:
	@test -n "$(KDIR)" || { echo "kspan.ko needs kernel headers; $(NEEDS_KDIR)" >&2; exit 1; }
	@test -f "$(KDIR)/Makefile" || { \
		echo "kspan.ko needs kernel headers, and $(KDIR) has none;" \
		     "$(if $(CROSS_COMPILE),$(NEEDS_KDIR),$(NEEDS_HEADERS))" >&2; \
		exit 1; }
	@$(MAKE) -C "$(KDIR)" M="$(CURDIR)" $(if $(ARCH),ARCH=$(ARCH)) modules

install: tool
	@user/installer add "$(DESTDIR)" "$(PREFIX)" "$(or $(O),.)"

uninstall:
	@user/installer remove "$(DESTDIR)" "$(PREFIX)"

modules_install: module
	@kmod/installer add "$(INSTALL_MOD_PATH)" "$(KDIR)" $(if $(ARCH),ARCH=$(ARCH))

modules_uninstall:
	@kmod/installer remove "$(INSTALL_MOD_PATH)"

setup:
	@selftests/vm/setup build

deb:
	@selftests/vm/setup deb
	@debian/build debian/output

docs:
	@selftests/vm/setup docs
	@$(MAKE) -C Documentation html man

demo:
	@selftests/vm/setup demo
	@Documentation/samples/nvme/demo $(if $(KERNEL),--kernel "$(KERNEL)")

bench:
	@selftests/vm/setup bench
	@selftests/bench/run $(if $(KERNEL),--kernel "$(KERNEL)") $(PARTS)

test:
	@selftests/vm/setup test $(ARCH) $(if $(filter debug% small% cfi%,$(KERNEL)),kernel)
	@selftests/run $(ARCH:%=--arch %) $(KERNEL:%=--kernel "%") $(TESTS:%='%')

test-all:
	@selftests/vm/setup test kernel scratch arm64 armhf ppc64le s390x
	@selftests/all $(STEPS)

lint:
	@selftests/vm/setup lint
	@selftests/lint $(KERNEL:%=--kernel "%") $(CHECKS)

# kbuild's own clean would need the headers that the module was built with.
clean:
	@$(MAKE) -C user clean
	@$(MAKE) -s -C Documentation clean
	@rm -rf debian/output
	@find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' \
		-o -name '*.mod' -o -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.o.d' \
		-o -name Module.symvers -o -name modules.order \) -exec rm -f {} +

help:
	@echo 'make          build kmod/kspan.ko and the tools [KDIR= ARCH= CROSS_COMPILE= NO_BPF=1 NO_CLANG=1]'
	@echo '              for a board [STATIC=1 SYSROOT= NO_CURSES=1 NO_ZSTD=1]'
	@echo 'make module   build only kmod/kspan.ko'
	@echo 'make tool     build only user/kspan and user/kspan-instrument'
	@echo 'make clean    remove what those built'
	@echo
	@echo 'make install, uninstall                  the tool, man pages and headers [PREFIX= DESTDIR=]'
	@echo 'make modules_install, modules_uninstall  the module [KDIR= INSTALL_MOD_PATH=]'
	@echo
	@echo 'These install the Debian packages that they need:'
	@echo 'make setup    install those that "make" needs, and do no more'
	@echo 'make deb      build kspan, kspan-dkms and kspan-dev in debian/output'
	@echo 'make docs     build the manual in Documentation/output'
	@echo
	@echo 'So do these, which run kernels in QEMU:'
	@echo "make demo     time Linux's NVMe driver"
	@echo 'make bench    measure kspan and its peers [PARTS="native peers targets requests why scale nvme reads captures windows"]'
	@echo 'make test     run the tests [TESTS="unit cli kernel NAME..." ARCH=]'
	@echo 'make test-all those on every kernel and machine, with torture and fuzzing [STEPS=]'
	@echo 'make lint     run static checks [CHECKS="checkpatch kernel tidy shell ..."]'
	@echo 'All but test-all take KERNEL=6.1, 6.12, newest, newest-rt, debug or the path of a built kernel tree.'
