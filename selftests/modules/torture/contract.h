/* SPDX-License-Identifier: GPL-2.0 */
/* What the torture's drivers and its test agree on: requests, books and checksums. */
#ifndef TORTURE_CONTRACT_H
#define TORTURE_CONTRACT_H

#include <linux/ioctl.h>
#include <linux/types.h>
#include <uapi/kspan.h>

/* Each is a module, and all have the same sites. */
enum torture_driver {
	TORTURE_RESIDENT,	/* stays loaded, and is always on */
	TORTURE_VISITOR,	/* comes and goes, and is always on */
	TORTURE_FLICKER,	/* comes and goes, and is switched, so it is counted only in part */
	TORTURE_DRIVERS
};

enum torture_form {
	TORTURE_BETWEEN,	/* of torture_length() */
	TORTURE_FIXED,		/* of TORTURE_FIXED_CYCLES, so that any count gives its sum */
	TORTURE_SCOPE,
	TORTURE_VALUE,		/* a scope whose value is torture_seal() */
	TORTURE_TIMER,		/* ended by whoever comes next, and sealed with both writers */
	TORTURE_KEYED,		/* the same, and found by its key */
	TORTURE_TAGGED,		/* like TORTURE_VALUE, with tags that follow from its seal */
	TORTURE_STAGED,		/* a scope with one stage */
	TORTURE_STAGE,
	TORTURE_LAPS,
	TORTURE_LOG,
	TORTURE_FORMS
};

#define TORTURE_CONTEXTS	(KSPAN_CONTEXT_NMI + 1)
#define TORTURE_FIXED_CYCLES	1000

/* A line holds a nonce, its seal, and as much of the filler as the nonce says. */
#define TORTURE_LOG_FORMAT	"log %llx %llx %s"
#define TORTURE_FILLER		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789" \
				"zyxwvutsrqponmlkjihgfedcbaZYXWVUTSRQPONMLKJIHGFEDCBA9876543210"

struct torture_entry {
	__u64 ended;		/* spans, valid or not, or lines */
	__u64 backward;		/* of those; this and the sum are kept only for known lengths */
	__u64 sum;
	__u64 laps;
	__u64 started;
	__u64 cancelled;
	__u64 abandoned;
};

struct torture_books {
	struct torture_entry of[TORTURE_DRIVERS][TORTURE_FORMS];
	__u64 passes_in[TORTURE_CONTEXTS];
};

/* Fires for a while, in all contexts. The argument is a seed. */
#define TORTURE_IOC_FIRE	_IO('t', 0)
/* Exact if nobody is firing. It returns how many of the contexts this machine has. */
#define TORTURE_IOC_BOOKS	_IOR('t', 1, struct torture_books)

static inline __u64 torture_mix(__u64 bits)
{
	bits *= 0x9e3779b97f4a7c15ULL;
	return bits ^ bits >> 32;
}

/* A task can move between taking this and writing its record, so its CPU is left out. */
static inline __u64 torture_writer(__u32 tid, unsigned int context, unsigned int cpu)
{
	return (__u64)tid << 32 | (context == KSPAN_CONTEXT_TASK ? 0 : cpu << 2) | context;
}

/* Ties a record's fields to each other, and to its site. */
static inline __u64 torture_seal(__u64 begin, __u64 writer, unsigned int driver)
{
	return torture_mix(begin + torture_mix(writer * TORTURE_DRIVERS + driver));
}

/* A few run backwards, and a few lie beyond the histogram. */
static inline __s64 torture_length(__u64 seal)
{
	__s64 length = 1 + (seal >> 52);

	if (seal & 0x7fe)
		return length;
	return seal & 1 ? -length : length << 28;
}

static inline int torture_is_request(enum torture_form form)
{
	return form == TORTURE_TIMER || form == TORTURE_KEYED;
}

/* Most combinations are busy. The rest are new, so the table is always making room. */
static inline unsigned int torture_number(__u64 seal)
{
	return seal & 0xf0 ? seal & 1 : (__u32)seal >> 8;
}

static inline const char *torture_text(__u64 seal)
{
	return seal & 2 ? "short" : "longer than a word";
}

static inline unsigned int torture_laps(__u64 writer)
{
	return 1 + (torture_mix(writer) & 3);
}

static inline const char *torture_filler(__u64 nonce)
{
	return &TORTURE_FILLER[(__u32)nonce % sizeof(TORTURE_FILLER)];
}

#endif /* TORTURE_CONTRACT_H */
