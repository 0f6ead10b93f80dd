# SPDX-License-Identifier: GPL-2.0

# The sanitizers are too slow on an emulated CPU.
USER_FLAVOUR := plain
CC32_ := gcc -m32 -mstackrealign -idirafter /usr/include/x86_64-linux-gnu
CC32_aarch64-linux-gnu- := arm-linux-gnueabihf-gcc -marm
CC32 := $(CC32_$(CROSS_COMPILE))
TEST_GEN_FILES := $(if $(CC32),reader32) kspan-other-abi
PROGRAM_SOURCES := reader32.c
include ../collection.mk

# Freestanding, since a 32-bit C library conflicts with Debian's cross compilers.
$(OUTPUT)/reader32: reader32.c $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(CC32) -O2 -Wall -Wextra -Werror -ffreestanding -nostdlib -static -fno-pie \
		-fno-stack-protector -Wl,-e,read_as_32_bit -I$(ROOT)/include -o $@ $<

# The tool as a release with another ABI would build it. Only these files know the number.
KNOW_THE_ABI := $(ROOT)/user/cli/connect.c $(ROOT)/user/source/device.c

$(OUTPUT)/kspan-other-abi: $(KNOW_THE_ABI) other_abi.h $(USER_OUT)/libkspan-cli.a
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) -include other_abi.h -o $@ $(KNOW_THE_ABI) \
		$(USER_OUT)/libkspan-cli.a $(USER_OUT)/libkspan.a $(LDLIBS)
