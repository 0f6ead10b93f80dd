// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/notifier.h>
#include <linux/sched.h>

#include "run.h"
#include "site.h"
#include "stats.h"

/* Only its address matters; see <kspan/site.h>. */
int __kspan_site_tag(const char *value, const struct kernel_param *param)
{
	pr_err("%s is not a parameter\n", param->name);
	return -EINVAL;
}
EXPORT_SYMBOL_GPL(__kspan_site_tag);

static struct kspan_site *site_of(const struct kernel_param *param)
{
	return param->ops->set == __kspan_site_tag ? param->arg : NULL;
}

static bool has_sites(const struct module *mod)
{
	unsigned int i;

	for (i = 0; i < mod->num_kp; i++)
		if (site_of(&mod->kp[i]))
			return true;
	return false;
}

static void detach(struct module *mod)
{
	struct kspan_site *site;
	struct kspan_row *row;

	/* The keys go with the module, and the kernel has already forgotten them. */
	kspan_for_each_row(row) {
		if (row->owner != mod)
			continue;
		/* The driver's async work and its parameters can still run after this. */
		for (site = row->sites; site; site = site->twin)
			WRITE_ONCE(site->bank, kspan_bank_sink);
		row->owner = NULL;
		row->sites = NULL;
		row->on = false;
		row->refused = row->refused && kspan_open_runs;
	}
	/* The first cut shows which timers are in flight, and the second frees the rest. */
	kspan_stats_cut(false, NULL);
	kspan_stats_cut(false, NULL);
	kspan_rows_reap();
}

/* Descriptors can share a row, which would count only some of its spans. So it is all or none. */
static void leave_untimed(struct module *mod)
{
	struct kspan_row *row;

	pr_warn("no memory for the sites of %s; reload it to time them\n", mod->name);
	kspan_for_each_row(row)
		if (!strcmp(row->names.module, mod->name))
			row->refused = kspan_open_runs;
	detach(mod);
}

static void attach(struct module *mod)
{
	unsigned int i;

	/* The compiler emits a file's sites last first, and ids read better in order. */
	for (i = mod->num_kp; i--;) {
		struct kspan_site *site = site_of(&mod->kp[i]);
		struct kspan_row *row;

		if (!site)
			continue;
		row = kspan_row_get(mod, site);
		if (!row) {
			leave_untimed(mod);
			return;
		}
		row->owner = mod;
		row->planned = false;
		site->twin = row->sites;
		row->sites = site;
		kspan_stats_publish(row);
		cond_resched();
	}
	kspan_apply(false, NULL);
}

/* COMING is before the driver's init. GOING is after its exit, or its failed init. */
static int module_event(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *mod = data;

	/* Any module can be in a stack. Its init text goes after LIVE, and the rest after GOING. */
	if (state != MODULE_STATE_COMING)
		kspan_stream_name_stacks();
	if ((state != MODULE_STATE_COMING && state != MODULE_STATE_GOING) || !has_sites(mod))
		return NOTIFY_DONE;

	mutex_lock(&kspan_lock);
	if (state == MODULE_STATE_COMING)
		attach(mod);
	else
		detach(mod);
	mutex_unlock(&kspan_lock);
	return NOTIFY_OK;
}

/* Below the jump labels' priority of 1: a key must be linked before it is switched. */
static struct notifier_block module_notifier = {
	.notifier_call = module_event,
	.priority = 0,
};

int kspan_sites_init(void)
{
	return register_module_notifier(&module_notifier);
}

void kspan_sites_exit(void)
{
	unregister_module_notifier(&module_notifier);
}
