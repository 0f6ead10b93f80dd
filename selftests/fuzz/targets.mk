# SPDX-License-Identifier: GPL-2.0
#
# The targets, and the tool's objects that they need: for libFuzzer, and for the replay.

FUZZ := $(ROOT)/selftests/fuzz
FUZZ_OBJS := $(patsubst $(FUZZ)/%.c,$(OUTPUT)/fuzz/%.o,\
	       $(filter-out %/libfuzzer.c %/replay.c,$(wildcard $(FUZZ)/*.c))) $(OUTPUT)/fuzz/main.o
FUZZ_LINKED := $(FUZZ_OBJS) $(USER_OUT)/libkspan-cli.a $(USER_OUT)/libkspan.a

$(OUTPUT)/fuzz/%.o: $(FUZZ)/%.c
	@mkdir -p $(@D) && $(CC) $(CFLAGS) -MMD -MP -c -o $@ $<

$(OUTPUT)/fuzz/main.o: $(ROOT)/user/cli/main.c
	@mkdir -p $(@D) && $(CC) $(CFLAGS) -MMD -MP -Dmain=kspan_main -include $(FUZZ)/fuzz.h \
		-c -o $@ $<

-include $(FUZZ_OBJS:.o=.d)
