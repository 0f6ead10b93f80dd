// SPDX-License-Identifier: GPL-2.0
/* The kernel's patching of a module's code: ftrace's hooks, return thunks and static keys. */
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernel.h"

#define JMP8	0xeb
#define JMP32	0xe9

static const uint8_t nop2[] = { 0x66, 0x90 }, nop5[] = { 0x0f, 0x1f, 0x44, 0x00, 0x00 };
static const uint8_t plain_return[] = { 0xc3, 0xcc, 0xcc, 0xcc, 0xcc };

/* Each field is an offset from itself. The key's lowest bit inverts the branch. */
struct jump_entry {
	int32_t code;
	int32_t target;
	int64_t key;
};

/* The linker makes these. A kernel may be built without the first two tables. */
extern __attribute__((weak)) uint8_t *__start___mcount_loc[], *__stop___mcount_loc[];
extern __attribute__((weak)) int32_t __start_return_sites[], __stop_return_sites[];
extern struct jump_entry __start___jump_table[], __stop___jump_table[];

static uint8_t *pointed_to(const int32_t *offset)
{
	return (uint8_t *)((intptr_t)offset + *offset);
}

static void poke(uint8_t *code, const uint8_t *bytes, size_t len)
{
	uint8_t *page = code - (uintptr_t)code % getpagesize();

	if (mprotect(page, code + len - page, PROT_READ | PROT_WRITE | PROT_EXEC))
		err(1, "cannot patch the code");
	memcpy(code, bytes, len);
}

/* Returns are left as on a CPU that needs no mitigation for them. */
void patch_as_loader(void)
{
	for (uint8_t **hook = __start___mcount_loc; hook < __stop___mcount_loc; hook++)
		poke(*hook, nop5, sizeof(nop5));
	for (int32_t *site = __start_return_sites; site < __stop_return_sites; site++)
		if (*pointed_to(site) == JMP32)
			poke(pointed_to(site), plain_return, sizeof(plain_return));
}

static void patch_branch(const struct jump_entry *entry, bool jumps)
{
	uint8_t *code = pointed_to(&entry->code);
	const bool is_short = *code == JMP8 || *code == *nop2;
	const size_t len = is_short ? sizeof(nop2) : sizeof(nop5);
	const int32_t distance = pointed_to(&entry->target) - (code + len);
	uint8_t jump[sizeof(nop5)] = { is_short ? JMP8 : JMP32 };

	memcpy(jump + 1, &distance, len - 1);
	poke(code, jumps ? jump : is_short ? nop2 : nop5, len);
}

/* A static key begins with its count. */
static void set_key(int *key, bool is_on)
{
	const struct jump_entry *entry;

	*key = is_on;
	for (entry = __start___jump_table; entry < __stop___jump_table; entry++) {
		const intptr_t named = (intptr_t)&entry->key + entry->key;

		if ((named & ~3) == (intptr_t)key)
			patch_branch(entry, is_on != (named & 1));
	}
}

int static_key_count(const int *key)
{
	return *key;
}

void static_key_enable(int *key)
{
	set_key(key, true);
}

void static_key_disable(int *key)
{
	set_key(key, false);
}
