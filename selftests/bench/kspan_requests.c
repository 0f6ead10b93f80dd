// SPDX-License-Identifier: GPL-2.0
/*
 * Tags and requests. Reading a parameter gives the picoseconds that its form adds to a pass. Each
 * pass is a submission and a completion, which are functions of their own for other tools to probe.
 */
#include <kspan.h>
#include <linux/delay.h>
#include <linux/module.h>

#include "measure.h"

#define NR_REQUESTS 32

struct bench_request {
	const char *dev;
	unsigned int op;
	struct kspan_timer timer;
};

static struct bench_request requests[NR_REQUESTS];
static unsigned long sink;

#define DEFINE_PASSES(name, pass)					\
static noinline void name##_passes(void)				\
{									\
	unsigned int i;							\
									\
	for (i = 0; i < PASSES; i++) {					\
		struct bench_request *request = &requests[i % NR_REQUESTS]; \
									\
		OPTIMIZER_HIDE_VAR(request);				\
		pass;							\
	}								\
}

#define DEFINE_REQUEST(name, start, stop)				\
static noinline void name##_submit(struct bench_request *request)	\
{									\
	start;								\
	WRITE_ONCE(sink, (unsigned long)request);			\
}									\
									\
static noinline void name##_complete(struct bench_request *request)	\
{									\
	WRITE_ONCE(sink, (unsigned long)request + 1);			\
	stop;								\
}									\
									\
DEFINE_PASSES(name, name##_submit(request); name##_complete(request))

DEFINE_REQUEST(bench_bare, barrier(), barrier())
DEFINE_REQUEST(owned, KSPAN_START(&request->timer, "owned"), kspan_stop(&request->timer))
DEFINE_REQUEST(keyed, KSPAN_START_KEY(request, "keyed"), kspan_stop(kspan_find(request, "keyed")))

static noinline void bench_transfer(struct bench_request *request)
{
	WRITE_ONCE(sink, (unsigned long)request + 2);
}

static noinline void named_transfer(struct bench_request *request)
{
	KSPAN_SCOPE_NAMED(t, "named");

	WRITE_ONCE(sink, (unsigned long)request + 2);
}

static noinline void tagged_transfer(struct bench_request *request)
{
	KSPAN_SCOPE_NAMED(t, "tagged");

	kspan_tag_text(&t, "dev", request->dev);
	kspan_tag_symbol(&t, "op", request->op, { 0, "read" }, { 1, "write" });
	WRITE_ONCE(sink, (unsigned long)request + 2);
}

DEFINE_PASSES(transfer, bench_transfer(request))
DEFINE_PASSES(named, named_transfer(request))
DEFINE_PASSES(tagged, tagged_transfer(request))

struct form {
	void (*bare)(void);
	void (*timed)(void);
};

/* With nothing timed, it is the whole of a bare pass, to which another tool may have added. */
static int get_added(char *to, const struct kernel_param *param)
{
	const struct form *form = param->arg;
	s64 ns;

	/* A combination that is busy gets its banks from a worker. */
	least_ns(form->timed);
	msleep(100);
	ns = least_ns(form->timed) - (form->bare ? least_ns(form->bare) : 0);
	return sysfs_emit(to, "%lld\n", div_s64(ns * 1000, PASSES));
}

/* The same at once, for a combination that has no banks yet. */
static int get_added_at_once(char *to, const struct kernel_param *param)
{
	const struct form *form = param->arg;
	s64 ns = round_ns(form->timed) - least_ns(form->bare);

	return sysfs_emit(to, "%lld\n", div_s64(ns * 1000, PASSES));
}

/* Writing N leaves N more requests in flight. */
static int set_hang(const char *text, const struct kernel_param *param)
{
	static u64 key;
	unsigned int count;
	int err = kstrtouint(text, 0, &count);

	for (; !err && count--; cond_resched())
		KSPAN_START_KEY(key++, "hung");
	return err;
}

static const struct kernel_param_ops added_ops = { .get = get_added };
static const struct kernel_param_ops at_once_ops = { .get = get_added_at_once };
static const struct kernel_param_ops hang_ops = { .set = set_hang };

static struct form named = { transfer_passes, named_passes };
static struct form tagged = { transfer_passes, tagged_passes };
static struct form owned = { bench_bare_passes, owned_passes };
static struct form keyed = { bench_bare_passes, keyed_passes };
static struct form whole_transfer = { NULL, transfer_passes };
static struct form whole_request = { NULL, bench_bare_passes };

module_param_cb(named, &added_ops, &named, 0400);
module_param_cb(tagged, &added_ops, &tagged, 0400);
module_param_cb(tagged_at_once, &at_once_ops, &tagged, 0400);
module_param_cb(owned, &added_ops, &owned, 0400);
module_param_cb(keyed, &added_ops, &keyed, 0400);
module_param_cb(whole_transfer, &added_ops, &whole_transfer, 0400);
module_param_cb(whole_request, &added_ops, &whole_request, 0400);
module_param_cb(hang, &hang_ops, NULL, 0200);

static int __init requests_init(void)
{
	unsigned int i;

	for (i = 0; i < NR_REQUESTS; i++) {
		requests[i].dev = i % 2 ? "nvme1n1" : "nvme0n1";
		requests[i].op = i / 2 % 2;
	}
	return 0;
}
module_init(requests_init);

static void __exit requests_exit(void)
{
}
module_exit(requests_exit);

MODULE_DESCRIPTION("Measures what kspan's tags and requests cost");
MODULE_LICENSE("GPL");
