// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "torture.h"

void torture_expect(const struct torture_account *account, const char *what, __u64 got,
		    __u64 expected)
{
	if (got != expected)
		torture_fail("%s:%s: %s is %llu, not %llu", torture_modules[account->driver],
			     torture_labels[account->form], what, got, expected);
}

static int index_of(const char *const *names, int count, const char *name)
{
	for (int i = 0; i < count; i++)
		if (!strcmp(names[i], name))
			return i;
	torture_fail("a site has the strange name '%s'", name);
}

struct torture_account *torture_open_account(struct torture_ledger *ledger,
					     const struct kspan_site_rec *site)
{
	int driver = index_of(torture_modules, TORTURE_DRIVERS, string_at(site, site->module_at));
	int form = index_of(torture_labels, TORTURE_FORMS, string_at(site, site->label_at));
	struct torture_account *account;

	if (site->id >= ledger->ids) {
		ledger->by_id = reallocarray(ledger->by_id, site->id + 1, sizeof(*ledger->by_id));
		check(ledger->by_id, "reallocarray");
		while (ledger->ids <= site->id)
			ledger->by_id[ledger->ids++] = NULL;
	}
	account = ledger->by_id[site->id];
	if (!account) {
		account = malloc(sizeof(*account));
		check(account, "malloc");
		*account = (struct torture_account){ .driver = driver, .form = form };
		ledger->by_id[site->id] = account;
	}
	if (account->driver != driver || account->form != form)
		torture_fail("two sites have the id %u", site->id);
	torture_expect(account, "being refused", site->flags & KSPAN_SITE_REFUSED, 0);
	return account;
}

/* A span that lay on both sides of a cut would break one of these. */
static void check_stats(const struct torture_account *account, const struct kspan_stats_rec *stats)
{
	const struct kspan_bucket *buckets = (const void *)string_at(stats, stats->buckets_at);
	const struct kspan_counts *counts = &stats->counts;
	__u64 in_buckets = 0;

	if (account->form == TORTURE_LOG)
		return;
	for (int i = 0; i < stats->nr_buckets; i++)
		in_buckets += buckets[i].count;
	/* A span with tags goes without its bucket if their small table is short of room. */
	if (in_buckets < counts->count &&
	    (account->form == TORTURE_TAGGED || account->form == TORTURE_KEYED))
		return;
	torture_expect(account, "what the buckets hold", in_buckets, counts->count);
	torture_expect(account, "the sum's upper half", counts->sum_high, 0);
	if (!counts->count) {
		torture_expect(account, "the sum of no spans", counts->sum_low, 0);
		return;
	}
	torture_expect(account, "min's bucket", kspan_hist_index(counts->min), buckets[0].index);
	torture_expect(account, "max's bucket", kspan_hist_index(counts->max),
		       buckets[stats->nr_buckets - 1].index);
	if (account->form != TORTURE_FIXED)
		return;
	torture_expect(account, "the sum", counts->sum_low, counts->count * TORTURE_FIXED_CYCLES);
	torture_expect(account, "min", counts->min, TORTURE_FIXED_CYCLES);
	torture_expect(account, "max", counts->max, TORTURE_FIXED_CYCLES);
}

static void check_timers(const struct torture_account *account)
{
	const struct kspan_counts *counts = &account->counts;

	if (torture_is_request(account->form))
		torture_expect(account, "ended + cancelled + abandoned + in flight",
			       counts->count + counts->invalid + counts->cancelled +
			       counts->abandoned + account->in_flight, counts->started);
}

static void check_pending(const struct torture_ledger *ledger,
			  const struct kspan_pending_rec *pending, __u64 now)
{
	const struct torture_account *account =
		pending->site < ledger->ids ? ledger->by_id[pending->site] : NULL;

	if (!account || pending->begin > now || pending->submitter.cpu >= TORTURE_CPUS ||
	    torture_is_request(account->form) != !!*pending->key)
		torture_fail("a torn record is pending at site %u", pending->site);
}

void torture_take_snapshot(struct torture_ledger *ledger, int fd, __u32 kind, __u32 flags)
{
	struct kspan_snapshot_req req = { .size = sizeof(req), .flags = flags, .kind = kind };
	struct torture_account *account = NULL;
	char *records;

	if (torture_below(2))
		req.flags |= KSPAN_SNAPSHOT_HURRY;
	if (torture_below(2))
		req.flags |= KSPAN_SNAPSHOT_TAGS | KSPAN_SNAPSHOT_PENDING;
	check(!ioctl(fd, KSPAN_IOC_SNAPSHOT, &req), "SNAPSHOT");
	records = fetch_snapshot(fd, req.bytes);

	for_each_record(record, records, req.bytes) {
		const struct kspan_site_rec *site = (const void *)record;
		const struct kspan_stats_rec *stats = (const void *)record;

		if (record->type == KSPAN_REC_SITE) {
			account = torture_open_account(ledger, site);
			account->in_flight = site->in_flight;
		} else if (record->type == KSPAN_REC_STATS) {
			if (stats->site >= ledger->ids || !account ||
			    ledger->by_id[stats->site] != account)
				torture_fail("the statistics of site %u are astray", stats->site);
			check_stats(account, stats);
			add_counts(&account->counts, &stats->counts);
		} else if (record->type == KSPAN_REC_PENDING) {
			check_pending(ledger, (const void *)record, req.at.cycles);
		}
	}
	free(records);

	for (size_t id = 0; id < ledger->ids; id++)
		if (ledger->by_id[id])
			check_timers(ledger->by_id[id]);
}

void torture_free_ledger(struct torture_ledger *ledger)
{
	for (size_t id = 0; id < ledger->ids; id++)
		free(ledger->by_id[id]);
	free(ledger->by_id);
}
