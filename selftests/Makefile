# SPDX-License-Identifier: GPL-2.0
#
# Builds the tests with the kernel's lib.mk, and installs them in the layout that
# its run_kselftest.sh wants. selftests/run drives this.
#
#   KSFT=DIR          a kernel's tools/testing/selftests, 6.12 or later
#   BUILD=DIR         where to build
#   INSTALL_PATH=DIR  where to install
#   TARGETS=          which collections
#   CROSS_COMPILE= SYSROOT=   as in user/Makefile

TARGETS ?= unit cli kernel

ifeq ($(and $(KSFT),$(BUILD),$(INSTALL_PATH)),)
$(error KSFT, BUILD and INSTALL_PATH are needed; selftests/run sets them)
endif

# Collections share builds of libkspan.a.
.NOTPARALLEL:
.PHONY: install runner $(TARGETS)

install: $(TARGETS)

runner:
	@mkdir -p $(INSTALL_PATH)
	@# Only what is missing, since another collection may be running from there.
	@cp -ru $(KSFT)/run_kselftest.sh $(KSFT)/kselftest lib.sh $(INSTALL_PATH)

$(TARGETS): runner
	@mkdir -p $(BUILD)/$@
	@$(MAKE) -C $@ OUTPUT=$(BUILD)/$@ INSTALL_PATH=$(INSTALL_PATH)/$@ install
	@$(MAKE) -s --no-print-directory -C $@ OUTPUT=$(BUILD)/$@ COLLECTION=$@ emit_tests \
		>>$(INSTALL_PATH)/kselftest-list.txt
