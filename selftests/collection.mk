# SPDX-License-Identifier: GPL-2.0
#
# What every collection shares. selftests/Makefile sets KSFT and OUTPUT, and the
# collection says, in USER_FLAVOUR, which build of libkspan.a it wants.

ROOT := $(abspath ../..)
USER_OUT := $(BUILD)/user-$(USER_FLAVOUR)
USER_MAKE := $(MAKE) -s --no-print-directory -C $(ROOT)/user O=$(USER_OUT) WERROR=1 \
	     SANITIZE=$(if $(filter sanitized,$(USER_FLAVOUR)),1) \
	     $(if $(SYSROOT),CROSS_COMPILE=$(CROSS_COMPILE) SYSROOT=$(SYSROOT))

# The runner narrows this, so that one test can be run while another is broken.
PROGRAMS ?= $(basename $(wildcard *_test.c)) $(wildcard *_test.py *_test.sh)
TEST_GEN_PROGS := $(filter-out %.py %.sh,$(PROGRAMS))
TEST_PROGS := $(filter %.py %.sh,$(PROGRAMS))
TEST_FILES := $(filter-out Makefile settings %.c %.h %_test.py %_test.sh,$(wildcard *))

SUPPORT := $(patsubst %.c,$(OUTPUT)/%.o,\
	     $(filter-out %_test.c $(PROGRAM_SOURCES) $(TEST_GEN_FILES:=.c),$(wildcard *.c)))
LOCAL_HDRS := $(wildcard *.h $(ROOT)/user/*/*.h $(ROOT)/user/*/*/*.h $(ROOT)/include/uapi/*.h)

# The harness's macros trip the warnings that are turned off here.
CFLAGS := $(filter-out -D_GNU_SOURCE,$(shell MAKEFLAGS= $(USER_MAKE) print-cflags)) -isystem $(KSFT) \
	  -pthread -Werror -Wno-unused-parameter -Wno-sign-compare -Wno-shadow -Wno-missing-prototypes
LDLIBS := $(shell MAKEFLAGS= $(USER_MAKE) print-libs) -lm

include $(KSFT)/lib.mk

$(TEST_GEN_PROGS) $(TEST_GEN_FILES): $(SUPPORT) $(USER_OUT)/libkspan.a

$(OUTPUT)/%.o: %.c $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(COMPILE.c) $< -o $@

$(USER_OUT)/libkspan.a: FORCE
	+$(Q)$(USER_MAKE) $@

# One after another, since they share objects.
$(USER_OUT)/libkspan-cli.a: $(USER_OUT)/libkspan.a FORCE
	+$(Q)$(USER_MAKE) $@

$(USER_OUT)/kspan: $(USER_OUT)/libkspan-cli.a FORCE
	+$(Q)$(USER_MAKE) $@

$(USER_OUT)/kspan-instrument: $(USER_OUT)/kspan FORCE
	+$(Q)$(USER_MAKE) $@

.PHONY: FORCE
