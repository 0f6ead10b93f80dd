/* SPDX-License-Identifier: GPL-2.0 */
/* torture_storm has no sites. It supplies the contexts, and keeps what must outlive a driver. */
#ifndef TORTURE_STORM_H
#define TORTURE_STORM_H

#include <kspan/site.h>
#include <linux/atomic.h>

/*
 * When QEMU runs x86 CPUs at once, it discards its translation of an instruction before it stores
 * a patch, and another CPU can translate the old bytes in between. That one then meets a static
 * key's breakpoint for ever. So in such a guest the drivers read their keys, as they would in a
 * kernel without jump labels. Everywhere else they run the patched code.
 */
extern bool torture_reads_keys;

static __always_inline bool torture_site_on(struct kspan_desc *site)
{
	return torture_reads_keys ? static_key_enabled(&site->key) : __kspan_site_on(site);
}

#define __kspan_site_on torture_site_on
#include <kspan.h>

#include "contract.h"

struct torture_pass {
	u64 random_state;
	u64 writer;		/* from torture_writer() */
	bool may_sleep;
};

static inline u64 torture_roll(struct torture_pass *pass)
{
	return torture_mix(torture_mix(++pass->random_state));
}

/* Has @fire called in every context. After NULL, no call is under way. */
void torture_set_driver(enum torture_driver driver, void (*fire)(struct torture_pass *pass));

/* Adds to the books. Any context will do. */
void torture_enter(enum torture_driver driver, enum torture_form form,
		   const struct torture_entry *entry);

void torture_count_pass(enum kspan_context context);
void torture_read_books(struct torture_books *to);

/* Calls @start with a timer and a key, which may be running. It says whether it started one. */
void torture_start(struct torture_pass *pass, enum torture_driver driver, enum torture_form form,
		   bool (*start)(struct kspan_timer *timer, unsigned int key));

/* Stops or cancels a timer, whose driver may have gone. */
void torture_end_timer(struct torture_pass *pass);
void torture_cancel_timers(void);

#endif /* TORTURE_STORM_H */
