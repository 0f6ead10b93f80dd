# SPDX-License-Identifier: GPL-2.0

USER_FLAVOUR := sanitized
TEST_GEN_FILES := mkcapture kspan-fake replay
include ../collection.mk
include ../fuzz/targets.mk

all: $(USER_OUT)/kspan $(USER_OUT)/kspan-instrument

$(OUTPUT)/mkcapture: ../tools/mkcapture.c
$(OUTPUT)/kspan-fake: ../tools/fake_feeds.c $(USER_OUT)/libkspan-cli.a
$(OUTPUT)/kspan-fake: private LDFLAGS += -Wl,--wrap=sysconf
$(OUTPUT)/replay: ../fuzz/replay.c $(FUZZ_LINKED)
$(TEST_GEN_FILES):
	$(call msg,CC,,$@)
	$(Q)$(LINK.c) $(filter %.c %.o,$^) $(filter %-cli.a,$^) $(USER_OUT)/libkspan.a $(LDLIBS) -o $@
