// SPDX-License-Identifier: GPL-2.0
#include <kspan/build.h>
#include <linux/jhash.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "nest.h"
#include "site.h"
#include "tokens.h"

DEFINE_MUTEX(kspan_lock);	/* see site.h */
LIST_HEAD(kspan_sites);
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
	const struct kspan_site *a = rb_entry(left, struct kspan_site, by_identity);
	const struct kspan_site *b = rb_entry(right, struct kspan_site, by_identity);

	if (a->names.line != b->names.line)
		return a->names.line < b->names.line ? -1 : 1;
	return strcmp(a->names.label, b->names.label) ?: strcmp(a->names.file, b->names.file) ?:
	       strcmp(a->names.module, b->names.module) ?: a->kind - b->kind ?:
	       a->names.log_type - b->names.log_type ?: !a->key_label - !b->key_label ?:
	       (int)(a->parent - b->parent);
}

static void free_site(struct kspan_site *site)
{
	kspan_ledger_free(site->series.ledger);
	kfree(site->names.module);
	kfree(site->names.label);
	kfree(site->names.file);
	kfree(site->names.function);
	kfree(site->names.scope_label);
	kfree(site->place);
	kfree(site);
}

u32 kspan_key_label(const char *label)
{
	return jhash(label, strlen(label), 0) ?: 1;
}

static int name_scope(struct kspan_site *stage, const char *module, const struct kspan_desc *desc)
{
	const struct kspan_site *scope = kspan_site_get(module, desc->parent);

	if (!scope)
		return -ENOMEM;
	stage->parent = scope->series.id;
	stage->names.detail = scope->names.detail;
	stage->names.scope_line = scope->names.line;
	stage->names.scope_label = kstrdup(scope->names.label, GFP_KERNEL);
	return stage->names.scope_label ? 0 : -ENOMEM;
}

/* Sets what only some sites have. */
static int describe_role(struct kspan_site *site, const char *module, const struct kspan_desc *desc)
{
	const char *file = kbasename(site->names.file);

	if (desc->kind == KSPAN_KIND_STAGE)
		return name_scope(site, module, desc);
	if (desc->role == __KSPAN_ROLE_KEYED)
		site->key_label = kspan_key_label(desc->label);
	if (desc->role != __KSPAN_ROLE_HOLD)
		return 0;
	site->key_label = kspan_key_label(__KSPAN_HOLD_LABEL);
	site->place = kasprintf(GFP_KERNEL, "%.*s:%u", KSPAN_TAG_BYTES - 8, file, site->names.line);
	return site->place ? 0 : -ENOMEM;
}

struct kspan_site *kspan_site_get(const char *module, const struct kspan_desc *desc)
{
	struct kspan_site *site = kzalloc(sizeof(*site), GFP_KERNEL), *known;
	struct rb_node *found;

	lockdep_assert_held(&kspan_lock);
	if (!site)
		return NULL;
	site->kind = desc->kind;
	site->source_sum = desc->source_sum;
	site->names = (struct kspan_names){
		.module = kstrndup(module, KSPAN_MODULE_BYTES - 1, GFP_KERNEL),
		.label = kstrndup(desc->label, KSPAN_NAME_BYTES - 1, GFP_KERNEL),
		.file = copy_path(desc->file),
		.function = kstrndup(desc->function, KSPAN_NAME_BYTES - 1, GFP_KERNEL),
		.line = desc->line,
		.detail = desc->options.detail,
		.log_type = desc->log_type,
	};
	if (!site->names.module || !site->names.label || !site->names.file ||
	    !site->names.function || describe_role(site, module, desc) ||
	    last_id == KSPAN_MAX_SITE_ID) {
		free_site(site);
		return NULL;
	}

	found = rb_find_add(&site->by_identity, &identities, compare_identity);
	if (!found) {
		site->series.site = site;
		site->series.id = ++last_id;
		site->series.kind = site->kind;
		INIT_LIST_HEAD(&site->series.watches);
		list_add_tail(&site->node, &kspan_sites);
		return site;
	}

	known = rb_entry(found, struct kspan_site, by_identity);
	if (!known->owner) {
		/* A new build may have changed what is not part of the identity. */
		swap(known->names.function, site->names.function);
		known->names.detail = site->names.detail;
		known->source_sum = site->source_sum;
	}
	free_site(site);
	return known;
}

void kspan_site_set_keys(struct kspan_site *site, bool on)
{
	struct kspan_desc *desc;

	for (desc = site->descs; desc; desc = desc->twin) {
		if (static_key_enabled(&desc->key) == on)
			continue;
		if (on)
			static_branch_enable(&desc->key);
		else
			static_branch_disable(&desc->key);
		cond_resched();
	}
}

void kspan_site_switch(struct kspan_site *site, bool on)
{
	lockdep_assert_held(&kspan_lock);
	if (site->on == on)
		return;
	WRITE_ONCE(site->on, on);
	if (site->kind != KSPAN_KIND_STAGE && (on || !site->key_label))
		kspan_site_set_keys(site, on);
}

void kspan_sites_reap(void)
{
	struct kspan_site *site, *older;
	unsigned int kept = 0;
	bool had_token = false;
	LIST_HEAD(gone);

	lockdep_assert_held(&kspan_lock);
	list_for_each_entry_safe_reverse(site, older, &kspan_sites, node) {
		if (site->owner || site->series.live || !list_empty(&site->series.watches) ||
		    (site->refused && kspan_open_runs))
			continue;
		if (kspan_ledger_used(site->series.ledger)) {
			if (kept++ < KSPAN_MAX_UNLOADED_SITES)
				continue;
			pr_warn_once("dropping the oldest results of unloaded drivers, past %d sites\n",
				     KSPAN_MAX_UNLOADED_SITES);
		}
		rb_erase(&site->by_identity, &identities);
		list_move(&site->node, &gone);
		if (site->series.token)
			kspan_token_take_back(&site->series);
		had_token = had_token || site->series.token;
	}

	if (had_token)
		synchronize_rcu();
	list_for_each_entry_safe(site, older, &gone, node)
		free_site(site);
}

static u16 put_string(void *record, size_t *bytes, const char *text)
{
	size_t at = *bytes, len = strlen(text);

	if (record)
		memcpy(record + at, text, len);
	*bytes += len + 1;
	return at;
}

size_t kspan_site_encode(struct kspan_site_rec *to, const struct kspan_site *site)
{
	const bool has_net = BIT(site->kind) & KSPAN_KINDS_NESTED && kspan_nest_is_possible();
	struct kspan_site_rec rec = {
		.rec.type = KSPAN_REC_SITE,
		.id = site->series.id,
		.line = site->names.line,
		.flags = (site->owner ? KSPAN_SITE_LOADED : 0) | (site->on ? KSPAN_SITE_ON : 0) |
			 (site->enabled ? KSPAN_SITE_ENABLED : 0) |
			 (site->refused ? KSPAN_SITE_REFUSED : 0) | (has_net ? KSPAN_SITE_NET : 0),
		.kind = site->kind,
		.detail = site->names.detail,
		.in_flight = site->series.in_flight,
		.log_type = site->names.log_type,
		.unlisted = atomic_long_read(&site->series.unlisted),
		.parent = site->parent,
		.scope_line = site->names.scope_line,
		.source_sum = site->source_sum,
	};
	size_t bytes = sizeof(rec);

	rec.module_at = put_string(to, &bytes, site->names.module);
	rec.label_at = put_string(to, &bytes, site->names.label);
	rec.file_at = put_string(to, &bytes, site->names.file);
	rec.function_at = put_string(to, &bytes, site->names.function);
	if (site->names.scope_label)
		rec.scope_label_at = put_string(to, &bytes, site->names.scope_label);
	rec.rec.size = ALIGN(bytes, 8);
	if (to)
		*to = rec;
	return rec.rec.size;
}
