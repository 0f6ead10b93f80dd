# SPDX-License-Identifier: GPL-2.0
#
# Builds kspan, and libkspan.a, which is all of it but the command line.
#
#   O=DIR            put all output in DIR
#   CROSS_COMPILE=   the prefix of a cross toolchain
#   SYSROOT=DIR      a Debian root of the target, for its headers and libraries
#   SANITIZE=1       add ASan and UBSan
#   NO_BPF=1         leave out libbpf, and so 'kspan why' and --probe
#   STATIC=1         link statically
#   WERROR=1         make warnings errors
#   V=1              show the commands

ROOT := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/..)
OUT := $(abspath $(or $(O),$(ROOT)/user))
Q := $(if $(filter 1,$(V)),,@)
SAY := $(if $(filter 1,$(V))$(findstring s,$(firstword -$(MAKEFLAGS))),@:,@echo)

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif
CFLAGS ?= -O2 -g
CLANG ?= clang
BPFTOOL ?= $(or $(shell PATH="$$PATH:/usr/sbin" command -v bpftool),bpftool)

ifeq ($(NO_BPF),1)
BPF_DIR := source/nobpf
else
BPF_DIR := source/bpf
BPF_LIBS := -lbpf $(if $(filter 1,$(STATIC)),-lelf -lz)
BPF_PROGRAMS := $(wildcard $(ROOT)/user/source/bpf/programs/*.c)
endif

# The programs are built for the machine that the tool is built for.
TRIPLE := $(shell $(CC) -dumpmachine)

# The toolchain's C library comes first: the root's libc.so names files by absolute paths.
ifneq ($(SYSROOT),)
ifeq ($(wildcard $(SYSROOT)/usr/include),)
$(error SYSROOT=$(SYSROOT) has no usr/include; unpack the target's -dev packages there)
endif
ROOT_CFLAGS := $(addprefix -idirafter $(abspath $(SYSROOT))/usr/,include/$(TRIPLE) include)
ROOT_LIBS := $(foreach dir,$(realpath $(dir $(shell $(CC) -print-file-name=libc.so))) \
	       $(addprefix $(abspath $(SYSROOT))/,usr/lib/$(TRIPLE) lib/$(TRIPLE)), \
	       -L$(dir) -Wl,-rpath-link,$(dir))
endif

BPF_ARCH := $(shell echo $(TRIPLE) | sed 's/-.*//; s/^x86_64$$/x86/; s/^aarch64/arm64/; \
	      s/^armv.*/arm/; s/^powerpc.*/powerpc/; s/^s390x/s390/; s/^riscv64/riscv/')
BPF_ENDIAN := $(if $(filter s390x-% powerpc-% powerpc64-%,$(TRIPLE)),eb,el)
BPF_CFLAGS := -target bpf$(BPF_ENDIAN) -mcpu=v3 -O2 -g -Wall $(if $(filter 1,$(WERROR)),-Werror) \
	      -D__TARGET_ARCH_$(BPF_ARCH) -I$(ROOT)/user -I$(ROOT)/include $(ROOT_CFLAGS) \
	      -idirafter /usr/include/$(TRIPLE) -idirafter /usr/$(TRIPLE)/include
SKELETONS := $(patsubst %.c,$(OUT)/skeletons/%.skel.h,$(notdir $(BPF_PROGRAMS)))

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith \
	    -Wstrict-prototypes -Wmissing-prototypes $(if $(filter 1,$(WERROR)),-Werror)
ifeq ($(SANITIZE),1)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif
ALL_CFLAGS := $(strip -std=gnu11 -I$(ROOT)/user -I$(ROOT)/include -D_GNU_SOURCE \
	      -isystem $(OUT)/skeletons -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 $(ROOT_CFLAGS) \
	      $(WARNINGS) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS))
ALL_LIBS := $(strip $(SANITIZERS) $(if $(filter 1,$(STATIC)),-static) $(LDFLAGS) $(LDLIBS) \
	    $(ROOT_LIBS) $(BPF_LIBS) -lzstd -lncursesw -ltinfo -lm)

objects = $(patsubst $(ROOT)/user/%.c,$(OUT)/%.o,$(sort $(wildcard $(1:%=$(ROOT)/user/%/*.c))))
LIB_OBJS := $(call objects,core source $(BPF_DIR) render)
CLI_OBJS := $(call objects,cli)

.PHONY: all clean print-cflags print-bpf-cflags print-libs check-bpf FORCE
.DELETE_ON_ERROR:

all: $(OUT)/kspan $(OUT)/libkspan.a

$(OUT)/kspan: $(CLI_OBJS) $(OUT)/libkspan.a
	$(SAY) '  LD      $(@F)'
	$(Q)$(CC) $(CFLAGS) -o $@ $^ $(ALL_LIBS)

$(OUT)/libkspan.a: $(LIB_OBJS)
	$(SAY) '  AR      $(@F)'
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(OUT)/%.o: $(ROOT)/user/%.c $(OUT)/.flags
	$(SAY) '  CC      $*.o'
	$(Q)mkdir -p $(@D) && $(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# The page's sources go in by .incbin, which neither -MMD nor link-time optimization can follow.
$(OUT)/render/html.o: $(wildcard $(ROOT)/user/render/html/*)
$(OUT)/render/html.o: private ALL_CFLAGS += -Wa,-I$(ROOT)/user -fno-lto

$(call objects,source/bpf): $(SKELETONS) | check-bpf

# Linking drops the debugging sections, and keeps the BTF.
# clang-tidy would see a leak in each skeleton, not knowing that libbpf frees it.
$(OUT)/skeletons/%.skel.h: $(ROOT)/user/source/bpf/programs/%.c $(OUT)/.flags | check-bpf
	$(SAY) '  BPF     $*.skel.h'
	$(Q)mkdir -p $(@D) && $(CLANG) $(BPF_CFLAGS) -MMD -MP -MT $@ -MF $(@D)/$*.d -c -o $(@D)/$*.full.o $<
	$(Q)$(BPFTOOL) gen object $(@D)/$*.o $(@D)/$*.full.o
	$(Q){ echo '/* NOLINTBEGIN */' && $(BPFTOOL) gen skeleton $(@D)/$*.o name $*_bpf && \
	      echo '/* NOLINTEND */'; } >$@

check-bpf:
	@command -v $(CLANG) >/dev/null && command -v $(BPFTOOL) >/dev/null && \
	 echo '#include <bpf/libbpf.h>' | $(CC) $(CPPFLAGS) $(ROOT_CFLAGS) -E - >/dev/null 2>&1 || { \
		echo "kspan's BPF needs clang, bpftool and libbpf-dev;" \
		     "install them, or build with NO_BPF=1" >&2; \
		exit 1; }

# Changes with the compiler or its flags, so that objects of two builds never mix.
$(OUT)/.flags: export KSPAN_FLAGS := $(CC) $(ALL_CFLAGS) $(ALL_LIBS)
$(OUT)/.flags: FORCE
	@mkdir -p $(@D) && { echo "$$KSPAN_FLAGS" | cmp -s - $@ || echo "$$KSPAN_FLAGS" >$@; }

clean:
	$(Q)rm -f $(OUT)/kspan $(OUT)/libkspan.a $(OUT)/.flags \
		$(foreach dir,core source source/bpf source/nobpf render cli,$(OUT)/$(dir)/*.[od])
	$(Q)rm -rf $(OUT)/skeletons

print-cflags:
	@echo '$(ALL_CFLAGS)'

print-bpf-cflags:
	@echo '$(BPF_CFLAGS)'

print-libs:
	@echo '$(ALL_LIBS)'

-include $(LIB_OBJS:.o=.d) $(CLI_OBJS:.o=.d) $(SKELETONS:.skel.h=.d)
