// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/slab.h>

#include "row.h"

DEFINE_MUTEX(kspan_lock);	/* see row.h */
LIST_HEAD(kspan_rows);
unsigned int kspan_open_runs;

static struct rb_root identities = RB_ROOT;
static u32 last_id;

/* Removes ".", "//" and "dir/.." in place, so that a header has one name by any route. */
static void normalise_path(char *path)
{
	char *const start = path + (*path == '/');
	char *floor = start, *to = start;	/* what lies before floor cannot be undone */
	const char *from = start;

	while (*from) {
		size_t len = strcspn(from, "/");
		size_t with_slash = len + (from[len] == '/');
		bool up = len == 2 && !memcmp(from, "..", 2);

		if (up && to > floor) {
			do {
				to--;
			} while (to > floor && to[-1] != '/');
		} else if (len > 1 || (len == 1 && *from != '.')) {
			memmove(to, from, with_slash);
			to += with_slash;
			if (up)
				floor = to;
		}
		from += with_slash;
	}
	*to = '\0';
}

/* A path that is too long keeps its end. */
static char *copy_path(const char *path)
{
	char *copy = kstrdup(path, GFP_KERNEL);
	size_t bytes;

	if (!copy)
		return NULL;
	normalise_path(copy);
	bytes = strlen(copy) + 1;
	if (bytes > KSPAN_NAME_BYTES)
		memmove(copy, copy + bytes - KSPAN_NAME_BYTES, KSPAN_NAME_BYTES);
	return copy;
}

static int compare_identity(struct rb_node *left, const struct rb_node *right)
{
	const struct kspan_row *a = rb_entry(left, struct kspan_row, by_identity);
	const struct kspan_row *b = rb_entry(right, struct kspan_row, by_identity);

	if (a->names.line != b->names.line)
		return a->names.line < b->names.line ? -1 : 1;
	return strcmp(a->names.label, b->names.label) ?: strcmp(a->names.file, b->names.file) ?:
	       strcmp(a->names.module, b->names.module) ?: a->kind - b->kind ?:
	       a->names.log_type - b->names.log_type;
}

static void free_row(struct kspan_row *row)
{
	kspan_tallies_free(row->totals);
	kfree(row->names.module);
	kfree(row->names.label);
	kfree(row->names.file);
	kfree(row->names.function);
	kfree(row);
}

struct kspan_row *kspan_row_get(const char *module, const struct kspan_site *site)
{
	struct kspan_row *row = kzalloc(sizeof(*row), GFP_KERNEL), *known;
	struct rb_node *found;

	lockdep_assert_held(&kspan_lock);
	if (!row)
		return NULL;
	row->kind = site->kind;
	row->names = (struct kspan_names){
		.module = kstrndup(module, KSPAN_MODULE_BYTES - 1, GFP_KERNEL),
		.label = kstrndup(site->label, KSPAN_NAME_BYTES - 1, GFP_KERNEL),
		.file = copy_path(site->file),
		.function = kstrndup(site->function, KSPAN_NAME_BYTES - 1, GFP_KERNEL),
		.line = site->line,
		.detail = site->options.detail,
		.log_type = site->log_type,
	};
	if (!row->names.module || !row->names.label || !row->names.file || !row->names.function ||
	    last_id == U32_MAX) {
		free_row(row);
		return NULL;
	}

	found = rb_find_add(&row->by_identity, &identities, compare_identity);
	if (!found) {
		row->id = ++last_id;
		INIT_LIST_HEAD(&row->watches);
		list_add_tail(&row->node, &kspan_rows);
		return row;
	}

	known = rb_entry(found, struct kspan_row, by_identity);
	if (!known->owner) {
		/* A new build may have changed what is not part of the identity. */
		swap(known->names.function, row->names.function);
		known->names.detail = row->names.detail;
	}
	free_row(row);
	return known;
}

struct kspan_watch *kspan_row_watch(const struct kspan_row *row, const struct kspan_run *run)
{
	struct kspan_watch *watch;

	list_for_each_entry(watch, &row->watches, node)
		if (watch->run == run)
			return watch;
	return NULL;
}

void kspan_row_switch(struct kspan_row *row, bool on)
{
	struct kspan_site *site;

	lockdep_assert_held(&kspan_lock);
	if (row->on == on)
		return;
	row->on = on;
	for (site = row->sites; site; site = site->twin) {
		if (on)
			static_branch_enable(&site->key);
		else
			static_branch_disable(&site->key);
		cond_resched();
	}
}

void kspan_rows_reap(void)
{
	struct kspan_row *row, *older;
	unsigned int kept = 0;

	lockdep_assert_held(&kspan_lock);
	list_for_each_entry_safe_reverse(row, older, &kspan_rows, node) {
		if (row->owner || row->live || !list_empty(&row->watches) ||
		    (row->refused && kspan_open_runs))
			continue;
		if (kspan_tallies_used(row->totals)) {
			if (kept++ < KSPAN_MAX_UNLOADED_ROWS)
				continue;
			pr_warn_once("dropping the oldest results of unloaded drivers, past %d sites\n",
				     KSPAN_MAX_UNLOADED_ROWS);
		}
		rb_erase(&row->by_identity, &identities);
		list_del(&row->node);
		free_row(row);
	}
}
