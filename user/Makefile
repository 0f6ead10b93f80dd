# SPDX-License-Identifier: GPL-2.0
#
# Builds kspan, libkspan.a, which is all of it but the command line, and kspan-instrument.
#
#   O=DIR            put all output in DIR
#   CROSS_COMPILE=   the prefix of a cross toolchain
#   SYSROOT=DIR      a Debian root of the target, for its headers and libraries
#   SANITIZE=1       add ASan and UBSan
#   NO_BPF=1         leave out libbpf, and so 'kspan why' and --probe
#   NO_CLANG=1       leave out libclang, and so 'kspan build' and kspan-instrument
#   LLVM_DIR=DIR     where libclang is, if not in Debian's place or the compiler's own paths
#   NO_CURSES=1      leave out ncurses, and so 'kspan top'
#   NO_ZSTD=1        leave out libzstd, and so the compression of captures
#   STATIC=1         link statically; this and CROSS_COMPILE leave out missing libraries
#   WERROR=1         make warnings errors
#   V=1              show the commands

ifneq ($(word 2,$(CURDIR))$(word 2,$(O)),)
$(error make cannot work in a path with a space; move kspan, or O=, elsewhere)
endif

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

# clang adds a vendor, which the names of Debian's directories lack.
TRIPLE := $(subst -pc-,-,$(subst -unknown-,-,$(shell $(CC) -dumpmachine)))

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

# $(call links,HEADER,FUNCTION,LIBRARIES) is empty unless the target has that library.
LINK_FLAGS := $(if $(filter 1,$(STATIC)),-static) $(LDFLAGS) $(LDLIBS) $(ROOT_LIBS)
links = $(shell echo 'int main(void) { return (long)$(2); }' | $(CC) $(CPPFLAGS) $(ROOT_CFLAGS) \
	  -include $(1) -xc - -o /dev/null $(LINK_FLAGS) $(3) 2>/dev/null && echo yes)

# A build for another machine does without what is missing. NO_X=0 insists on it.
ifneq ($(filter 1,$(STATIC))$(CROSS_COMPILE),)
ifneq ($(MAKECMDGOALS),clean)
ifeq ($(call links,stdlib.h,exit),)
$(error $(CC) cannot link a program; install it and its C library, or correct CROSS_COMPILE)
endif
endif
ifeq ($(NO_ZSTD)$(call links,zstd.h,ZSTD_compress2,-lzstd),)
override NO_ZSTD := 1
LEFT_OUT += 'compression, for want of libzstd-dev for $(TRIPLE)'
endif
ifeq ($(NO_CURSES)$(call links,curses.h,newterm,-lncursesw -ltinfo),)
override NO_CURSES := 1
LEFT_OUT += 'top, for want of libncurses-dev for $(TRIPLE)'
endif
MAY_LACK_BPF := 1
# Drivers are not built on a board.
NO_CLANG ?= 1
endif
ZSTD_LIBS := $(if $(filter 1,$(NO_ZSTD)),,-lzstd)
CURSES_LIBS := $(if $(filter 1,$(NO_CURSES)),,-lncursesw -ltinfo)
LIBBPF := -lbpf $(if $(filter 1,$(STATIC)),-lelf -lz)

LLVM_DIR ?= $(patsubst %/include/clang-c,%,$(lastword $(sort $(wildcard /usr/lib/llvm-*/include/clang-c))))
CLANG_CFLAGS := $(LLVM_DIR:%=-isystem %/include)
CLANG_LIBS := $(LLVM_DIR:%=-L%/lib) -lclang

BPF_ENDIAN := $(if $(filter s390x-% powerpc-% powerpc64-%,$(TRIPLE)),eb,el)

# An older bpftool takes only objects of its own byte order.
bpftool_links = $(shell dir=$$(mktemp -d) && \
	echo 'int x;' | $(CLANG) -target bpf$(BPF_ENDIAN) -g -c -xc - -o $$dir/in.o && \
	$(BPFTOOL) gen object $$dir/out.o $$dir/in.o 2>/dev/null && echo yes; rm -rf $$dir)

# To BPF a long has 64 bits, so the programs would misread a 32-bit kernel's pt_regs.
ifeq ($(NO_BPF),)
ifeq ($(shell echo __SIZEOF_LONG__ | $(CC) $(CFLAGS) -E -P - 2>/dev/null),4)
override NO_BPF := 1
LEFT_OUT += 'why and --probe, whose BPF needs a 64-bit CPU'
else ifeq ($(MAY_LACK_BPF),1)
ifeq ($(and $(shell command -v $(CLANG)),$(shell command -v $(BPFTOOL))),)
override NO_BPF := 1
LEFT_OUT += 'why and --probe, for want of clang and bpftool'
else ifeq ($(call links,bpf/libbpf.h,bpf_object__load,$(LIBBPF) $(ZSTD_LIBS)),)
override NO_BPF := 1
LEFT_OUT += 'why and --probe, for want of libbpf-dev for $(TRIPLE)'
else ifeq ($(bpftool_links),)
override NO_BPF := 1
LEFT_OUT += 'why and --probe, for want of a BPFTOOL that takes the byte order of $(TRIPLE)'
endif
endif
endif

ifeq ($(NO_BPF),1)
BPF_DIR := source/nobpf
else
BPF_DIR := source/bpf
BPF_LIBS := $(LIBBPF)
BPF_PROGRAMS := $(wildcard $(ROOT)/user/source/bpf/programs/*.c)
endif

# The programs are built for the machine that the tool is built for.
BPF_ARCH := $(shell echo $(TRIPLE) | sed 's/-.*//; s/^x86_64$$/x86/; s/^aarch64/arm64/; \
	      s/^armv.*/arm/; s/^powerpc.*/powerpc/; s/^s390x/s390/; s/^riscv64/riscv/')
BPF_CFLAGS := -target bpf$(BPF_ENDIAN) -mcpu=v3 -O2 -g -Wall $(if $(filter 1,$(WERROR)),-Werror) \
	      -D__TARGET_ARCH_$(BPF_ARCH) -I$(ROOT)/user -I$(ROOT)/include $(ROOT_CFLAGS) \
	      -idirafter /usr/include/$(TRIPLE) -idirafter /usr/$(TRIPLE)/include
SKELETONS := $(patsubst %.c,$(OUT)/skeletons/%.skel.h,$(notdir $(BPF_PROGRAMS)))

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith \
	    -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers \
	    $(if $(filter 1,$(WERROR)),-Werror)
ifeq ($(SANITIZE),1)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif
# Without __SANE_USERSPACE_TYPES__, a __u64 on POWER is a long.
ALL_CFLAGS := $(strip -std=gnu11 -I$(ROOT)/user -I$(ROOT)/include -D_GNU_SOURCE \
	      -D__SANE_USERSPACE_TYPES__ \
	      -isystem $(OUT)/skeletons -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 $(ROOT_CFLAGS) \
	      $(CLANG_CFLAGS) $(WARNINGS) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS))
ALL_LIBS := $(strip $(SANITIZERS) $(LINK_FLAGS) $(BPF_LIBS) $(ZSTD_LIBS) $(CURSES_LIBS) -lm -pthread)

objects = $(patsubst $(ROOT)/user/%.c,$(OUT)/%.o,$(sort $(wildcard $(1:%=$(ROOT)/user/%/*.c))))
LIB_OBJS := $(call objects,core source $(BPF_DIR) source/capture \
	      source/capture/$(if $(ZSTD_LIBS),,no)zstd analysis analysis/diff render render/html)
CLI_OBJS := $(call objects,cli cli/commands)
BUILD_OBJS := $(call objects,build)
ifeq ($(NO_CURSES),1)
CLI_OBJS := $(filter-out %/top_screen.o,$(CLI_OBJS)) $(call objects,cli/commands/nocurses)
endif

.PHONY: all clean print-cflags print-bpf-cflags print-libs check-bpf check-zstd check-curses FORCE
.PHONY: check-clang
.DELETE_ON_ERROR:

all: $(OUT)/kspan $(OUT)/libkspan.a $(if $(filter 1,$(NO_CLANG)),,$(OUT)/kspan-instrument)

$(OUT)/kspan: $(CLI_OBJS) $(OUT)/libkspan.a
	$(SAY) '  LD      $(@F)'
	$(Q)$(CC) $(CFLAGS) -o $@ $^ $(ALL_LIBS)
	$(if $(LEFT_OUT),@printf 'kspan is built without %s\n' $(LEFT_OUT) >&2)

$(OUT)/kspan-instrument: $(BUILD_OBJS)
	$(SAY) '  LD      $(@F)'
	$(Q)$(CC) $(CFLAGS) -o $@ $^ $(SANITIZERS) $(LINK_FLAGS) $(CLANG_LIBS)

# The second is for the tests, which link the command line with a file or two replaced.
$(OUT)/libkspan.a: $(LIB_OBJS)
$(OUT)/libkspan-cli.a: $(CLI_OBJS)
$(OUT)/libkspan.a $(OUT)/libkspan-cli.a:
	$(SAY) '  AR      $(@F)'
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(OUT)/%.o: $(ROOT)/user/%.c $(OUT)/.flags
	$(SAY) '  CC      $*.o'
	$(Q)mkdir -p $(@D) && $(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# The page's sources go in by .incbin, which neither -MMD nor link-time optimization can follow.
$(OUT)/render/html/page.o: $(wildcard $(ROOT)/user/render/html/page/*/*)
$(OUT)/render/html/page.o: private ALL_CFLAGS += -Wa,-I$(ROOT)/user -fno-lto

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

# $(call need,HEADER,PACKAGE,OPTION)
need = $(CC) $(CPPFLAGS) $(ROOT_CFLAGS) $(CLANG_CFLAGS) -include $(1) -E -xc /dev/null >/dev/null 2>&1 || \
	{ echo "kspan needs $(2); install it, or build with $(3)=1" >&2; exit 1; }

$(OUT)/source/capture/zstd/codec.o: | check-zstd
check-zstd:
	@$(call need,zstd.h,libzstd-dev,NO_ZSTD)

$(OUT)/cli/commands/top_screen.o: | check-curses
check-curses:
	@$(call need,curses.h,libncurses-dev,NO_CURSES)

$(BUILD_OBJS): | check-clang
check-clang:
	@$(call need,clang-c/Index.h,libclang-dev,NO_CLANG)

# Changes with the compiler or its flags, so that objects of two builds never mix.
$(OUT)/.flags: export KSPAN_FLAGS := $(CC) $(ALL_CFLAGS) $(ALL_LIBS)
$(OUT)/.flags: FORCE
	@mkdir -p $(@D) && { echo "$$KSPAN_FLAGS" | cmp -s - $@ || echo "$$KSPAN_FLAGS" >$@; }

clean:
	$(Q)rm -f $(OUT)/kspan $(OUT)/kspan-instrument $(OUT)/libkspan*.a $(OUT)/.flags \
		$(foreach dir,core source analysis render cli build,$(addprefix $(OUT)/$(dir)/,*.[od] */*.[od] */*/*.[od]))
	$(Q)rm -rf $(OUT)/skeletons

print-cflags:
	@echo '$(ALL_CFLAGS)'

print-bpf-cflags:
	@echo '$(BPF_CFLAGS)'

print-libs:
	@echo '$(ALL_LIBS)'

-include $(LIB_OBJS:.o=.d) $(CLI_OBJS:.o=.d) $(BUILD_OBJS:.o=.d) $(SKELETONS:.skel.h=.d)
