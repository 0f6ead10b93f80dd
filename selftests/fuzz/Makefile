# SPDX-License-Identifier: GPL-2.0
#
# Builds a libFuzzer program for each target. selftests/fuzz/run drives this.
#
#   O=DIR  where to build

ifeq ($(O),)
$(error O is needed; selftests/fuzz/run sets it)
endif

ROOT := $(abspath ../..)
OUTPUT := $(O)
USER_OUT := $(O)/user
CC := clang
USER_MAKE := $(MAKE) -s --no-print-directory -C $(ROOT)/user O=$(USER_OUT) CC=$(CC) SANITIZE=1 \
	     NO_BPF=1 CFLAGS='-O1 -g -fsanitize=fuzzer-no-link'
CFLAGS := $(shell MAKEFLAGS= $(USER_MAKE) print-cflags)
LDLIBS := $(shell MAKEFLAGS= $(USER_MAKE) print-libs)

include targets.mk

$(O)/fuzz-%: libfuzzer.c $(FUZZ_LINKED)
	$(CC) $(CFLAGS) -fsanitize=fuzzer -DFUZZ_TARGET=fuzz_$* -o $@ $< $(FUZZ_LINKED) $(LDLIBS)

$(USER_OUT)/libkspan.a: FORCE
	+$(USER_MAKE) $@

$(USER_OUT)/libkspan-cli.a: $(USER_OUT)/libkspan.a FORCE
	+$(USER_MAKE) $@

.PHONY: FORCE
.SECONDARY:
