/* SPDX-License-Identifier: GPL-2.0 */
/* The numbers and strings of a capture, which are the same on every architecture. */
#ifndef KSPAN_SOURCE_CAPTURE_WIRE_H
#define KSPAN_SOURCE_CAPTURE_WIRE_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Whole words are moved, so a buffer has this much to spare after its last byte. */
#define KSPAN_WIRE_SLACK	16
#define KSPAN_WIRE_NUMBER_BYTES	10

/* Each put returns the next byte. The caller has made room. */
static inline uint8_t *kspan_put_number(uint8_t *to, uint64_t number)
{
	for (; number > 0x7f; number >>= 7)
		*to++ = (uint8_t)(number | 0x80);
	*to = (uint8_t)number;
	return to + 1;
}

/* Keeps as much of @text as fits in @bytes with its NUL. */
static inline uint8_t *kspan_put_string(uint8_t *to, const char *text, size_t bytes)
{
	size_t len = strnlen(text, bytes - 1);

	memcpy(to, text, len);
	to[len] = '\0';
	return to + len + 1;
}

static inline size_t kspan_width_of(uint64_t number)
{
	return (size_t)(63 ^ __builtin_clzll(number | 1)) / 8 + 1;
}

static inline uint8_t *kspan_put_fixed(uint8_t *to, uint64_t number, size_t width)
{
	number = htole64(number);
	memcpy(to, &number, sizeof(number));
	return to + width;
}

static inline uint64_t kspan_zigzag(uint64_t difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t kspan_unzigzag(uint64_t number)
{
	return number >> 1 ^ -(number & 1);
}

/* A get that fails sets @bad and gives something harmless, so one check can follow many. */
struct kspan_wire {
	const uint8_t *next;
	const uint8_t *end;
	bool bad;
};

static inline uint64_t kspan_get_number(struct kspan_wire *wire)
{
	uint64_t number = 0;

	if (wire->next < wire->end && *wire->next < 0x80)
		return *wire->next++;
	for (unsigned int shift = 0; shift < 64 && wire->next < wire->end; shift += 7) {
		uint8_t byte = *wire->next++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	wire->bad = true;
	return 0;
}

static inline uint64_t kspan_get_at_most(struct kspan_wire *wire, uint64_t most)
{
	uint64_t number = kspan_get_number(wire);

	wire->bad |= number > most;
	return number > most ? 0 : number;
}

/* It must fit in @bytes with its NUL. */
static inline const char *kspan_get_string(struct kspan_wire *wire, size_t bytes)
{
	size_t left = wire->end - wire->next;
	const uint8_t *nul = memchr(wire->next, '\0', left < bytes ? left : bytes);
	const char *text = (const char *)wire->next;

	wire->bad |= !nul;
	if (!nul)
		return "";
	wire->next = nul + 1;
	return text;
}

/* Fills all of @to. */
static inline void kspan_get_text(struct kspan_wire *wire, char *to, size_t bytes)
{
	const char *text = kspan_get_string(wire, bytes);

	memset(to, 0, bytes);
	memcpy(to, text, strlen(text) + 1);
}

/* For a @width of 1 to 8 bytes, which the caller has checked are there. */
static inline uint64_t kspan_peek_fixed(const uint8_t *from, size_t width)
{
	static const uint64_t masks[] = {
		0, 0xff, 0xffff, 0xffffff, 0xffffffff,
		0xffffffffff, 0xffffffffffff, 0xffffffffffffff, UINT64_MAX,
	};
	uint64_t number;

	memcpy(&number, from, sizeof(number));
	return le64toh(number) & masks[width];
}

/* The space to leave for a length that kspan_put_length() will fill in. */
#define KSPAN_WIRE_LENGTH_BYTES 3

/*
 * Puts the length of some fields at @to, and moves them up behind it. They were written from
 * @to + KSPAN_WIRE_LENGTH_BYTES to @end.
 */
static inline uint8_t *kspan_put_length(uint8_t *to, const uint8_t *end)
{
	const uint8_t *fields = to + KSPAN_WIRE_LENGTH_BYTES;
	size_t len = end - fields;

	return (uint8_t *)memmove(kspan_put_number(to, len), fields, len) + len;
}

/* Steps over a length and that many bytes, and returns those. The caller need not use them all. */
static inline struct kspan_wire kspan_get_fields(struct kspan_wire *wire)
{
	uint64_t len = kspan_get_number(wire);

	wire->bad |= len > (uint64_t)(wire->end - wire->next);
	if (wire->bad)
		len = 0;
	wire->next += len;
	return (struct kspan_wire){ wire->next - len, wire->next, wire->bad };
}

#endif /* KSPAN_SOURCE_CAPTURE_WIRE_H */
