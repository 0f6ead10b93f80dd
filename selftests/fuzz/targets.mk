# SPDX-License-Identifier: GPL-2.0
#
# The targets, and the tool's objects that they need: for libFuzzer, and for the replay.

FUZZ := $(ROOT)/selftests/fuzz
FUZZ_OBJS := $(patsubst $(FUZZ)/%.c,$(OUTPUT)/fuzz/%.o,\
	       $(filter-out %/libfuzzer.c,$(wildcard $(FUZZ)/*.c))) $(OUTPUT)/fuzz/main.o
FUZZ_LINKED := $(FUZZ_OBJS) $(patsubst $(ROOT)/user/%.c,$(USER_OUT)/%.o,\
		 $(filter-out %/main.c,$(wildcard $(ROOT)/user/cli/*.c $(ROOT)/user/cli/*/*.c))) \
	       $(USER_OUT)/libkspan.a
FUZZ_HDRS := $(wildcard $(FUZZ)/*.h $(ROOT)/user/*/*.h $(ROOT)/user/*/*/*.h $(ROOT)/include/uapi/*.h)

$(OUTPUT)/fuzz/%.o: $(FUZZ)/%.c $(FUZZ_HDRS)
	@mkdir -p $(@D) && $(CC) $(CFLAGS) -c -o $@ $<

$(OUTPUT)/fuzz/main.o: $(ROOT)/user/cli/main.c $(FUZZ_HDRS)
	@mkdir -p $(@D) && $(CC) $(CFLAGS) -Dmain=kspan_main -include $(FUZZ)/fuzz.h -c -o $@ $<
