// SPDX-License-Identifier: GPL-2.0
#include "analysis/diff/pairing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/macros.h"

/*
 * Finding how far a group has moved takes cubic time, so a larger group is taken not to have moved.
 */
#define MAX_SHIFTED 64

enum {
	SAME_LABEL = 1 << 0,
	SAME_FILE = 1 << 1,
	SAME_FUNCTION = 1 << 2,
	SAME_LINE = 1 << 3,
};

/* What a pair must share besides its module and row. Each pass takes what those before it left. */
static const unsigned int passes[] = {
	SAME_LABEL | SAME_FILE | SAME_FUNCTION,
	SAME_LABEL | SAME_FILE,		/* its function was renamed */
	SAME_LABEL | SAME_FUNCTION,	/* or went to another file */
	SAME_FILE | SAME_LINE,		/* KSPAN_FUNC(), whose label is renamed too */
};

struct group {
	struct kspan_candidate *all;	/* of its side */
	struct kspan_candidate **members;
	size_t len;
};

static int compare_keys(const struct kspan_site_info *a, const struct kspan_site_info *b,
			unsigned int same)
{
	int order = strcmp(a->module, b->module) ?: kspan_tags_compare(a->row, b->row);

	if (!order && (same & SAME_LABEL))
		order = strcmp(a->label, b->label);
	if (!order && (same & SAME_FILE))
		order = strcmp(a->file, b->file);
	if (!order && (same & SAME_FUNCTION))
		order = strcmp(a->function, b->function);
	if (!order && (same & SAME_LINE))
		order = (a->line > b->line) - (a->line < b->line);
	return order;
}

static int compare_members(const void *left, const void *right, void *same)
{
	const struct kspan_candidate *a = *(struct kspan_candidate *const *)left;
	const struct kspan_candidate *b = *(struct kspan_candidate *const *)right;
	int order = compare_keys(a->site, b->site, *(unsigned int *)same | SAME_LINE);

	return order ? order : (a->age > b->age) - (a->age < b->age);
}

static void gather(struct group *side, size_t nr_all, unsigned int same)
{
	side->len = 0;
	for (size_t i = 0; i < nr_all; i++) {
		const struct kspan_site_info *site = side->all[i].site;

		if (side->all[i].partner == KSPAN_UNPAIRED &&
		    ((same & SAME_LABEL) || !strcmp(site->label, site->function)))
			side->members[side->len++] = &side->all[i];
	}
	qsort_r(side->members, side->len, sizeof(void *), compare_members, &same);
}

/* Takes from the front of @side those that are like @site. */
static struct group split(struct group *side, const struct kspan_site_info *site, unsigned int same)
{
	struct group group = { .all = side->all, .members = side->members };

	while (group.len < side->len && !compare_keys(side->members[group.len]->site, site, same))
		group.len++;
	side->members += group.len;
	side->len -= group.len;
	return group;
}

static void join(const struct group *old, size_t i, const struct group *new, size_t j)
{
	old->members[i]->partner = new->members[j] - new->all;
	new->members[j]->partner = old->members[i] - old->all;
}

static int64_t distance(const struct group *old, size_t i, const struct group *new, size_t j)
{
	return (int64_t)new->members[j]->site->line - old->members[i]->site->line;
}

/* Counts the pairs that are @shift lines apart. */
static size_t align(const struct group *old, const struct group *new, int64_t shift, bool joins)
{
	size_t count = 0;

	for (size_t i = 0, j = 0; i < old->len && j < new->len;) {
		int64_t apart = distance(old, i, new, j);

		if (apart == shift && joins)
			join(old, i, new, j);
		count += apart == shift;
		i += apart >= shift;
		j += apart <= shift;
	}
	return count;
}

/* The shift that lines up the most, and of those the shortest. */
static int64_t best_shift(const struct group *old, const struct group *new)
{
	int64_t best = 0;
	size_t most = 0;

	if (old->len > MAX_SHIFTED || new->len > MAX_SHIFTED)
		return 0;
	for (size_t i = 0; i < old->len; i++) {
		for (size_t j = 0; j < new->len; j++) {
			int64_t shift = distance(old, i, new, j);
			size_t count = align(old, new, shift, false);

			if (count > most || (count == most && llabs(shift) < llabs(best))) {
				most = count;
				best = shift;
			}
		}
	}
	return best;
}

static void pair_sides(struct group olds, struct group news, unsigned int same)
{
	while (olds.len && news.len) {
		const struct kspan_site_info *a = olds.members[0]->site, *b = news.members[0]->site;
		const struct kspan_site_info *least = compare_keys(a, b, same) < 0 ? a : b;
		struct group old = split(&olds, least, same), new = split(&news, least, same);

		/* Edits keep the order of sites, though not their lines. */
		if (old.len == new.len) {
			for (size_t i = 0; i < old.len; i++)
				join(&old, i, &new, i);
		} else {
			align(&old, &new, best_shift(&old, &new), true);
		}
	}
}

int kspan_pair_sites(struct kspan_candidate *old, size_t nr_old, struct kspan_candidate *new,
		     size_t nr_new)
{
	struct kspan_candidate **members = calloc(nr_old + nr_new + 1, sizeof(void *));
	struct group olds = { .all = old }, news = { .all = new };

	if (!members)
		return -ENOMEM;
	olds.members = members;
	news.members = members + nr_old;
	for (size_t i = 0; i < nr_old; i++)
		old[i].partner = KSPAN_UNPAIRED;
	for (size_t i = 0; i < nr_new; i++)
		new[i].partner = KSPAN_UNPAIRED;

	for (size_t i = 0; i < ARRAY_SIZE(passes); i++) {
		gather(&olds, nr_old, passes[i]);
		gather(&news, nr_new, passes[i]);
		pair_sides(olds, news, passes[i]);
	}
	free(members);
	return 0;
}
