# SPDX-License-Identifier: GPL-2.0

USER_FLAVOUR := sanitized
TEST_GEN_FILES := mkcapture replay
include ../collection.mk
include ../fuzz/targets.mk

all: $(USER_OUT)/kspan

$(OUTPUT)/replay: replay.c $(FUZZ_LINKED)
	$(call msg,CC,,$@)
	$(Q)$(LINK.c) $< $(FUZZ_LINKED) $(LDLIBS) -o $@
