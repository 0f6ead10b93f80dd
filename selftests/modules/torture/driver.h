/* SPDX-License-Identifier: GPL-2.0 */
/* The whole of a driver with a site of every form. Define DRIVER first. */
#include <linux/delay.h>

#include "storm.h"

#define BURST 16

static bool fail;
module_param(fail, bool, 0);
MODULE_PARM_DESC(fail, "Fail the init, having fired");

/* Most spans are these: they are the cheapest, and their sum is known. */
static noinline void fire_between(struct torture_pass *pass)
{
	struct torture_entry entry = { .ended = BURST };
	const u64 first = torture_roll(pass), writer = pass->writer;
	u64 begin;

	for (begin = first; begin != first + BURST; begin++) {
		s64 length = torture_length(torture_seal(begin, writer, DRIVER));

		KSPAN_BETWEEN("between", begin, begin + length);
		if (length < 0)
			entry.backward++;
		else
			entry.sum += length;
	}
	torture_enter(DRIVER, TORTURE_BETWEEN, &entry);
}

static noinline void fire_fixed(struct torture_pass *pass)
{
	const u64 begin = torture_seal(0, pass->writer, DRIVER);
	unsigned int i;

	for (i = 0; i < BURST; i++)
		KSPAN_BETWEEN("fixed", begin, begin + TORTURE_FIXED_CYCLES);
	torture_enter(DRIVER, TORTURE_FIXED, &(struct torture_entry){
		.ended = BURST,
		.sum = BURST * TORTURE_FIXED_CYCLES,
	});
}

/* A sleep lets the site be switched, or the CPU go down, between the scope's ends. */
static noinline void fire_scope(struct torture_pass *pass)
{
	KSPAN_SCOPE("scope");

	if (pass->may_sleep && !(torture_roll(pass) & 1023))
		msleep(20);
	torture_enter(DRIVER, TORTURE_SCOPE, &(struct torture_entry){ .ended = 1 });
}

static noinline void fire_value(struct torture_pass *pass)
{
	KSPAN_SCOPE_NAMED(timer, "value");

	kspan_set_value(&timer, torture_seal(timer.begin, pass->writer, DRIVER));
	torture_enter(DRIVER, TORTURE_VALUE, &(struct torture_entry){ .ended = 1 });
}

static noinline void fire_tagged(struct torture_pass *pass)
{
	KSPAN_SCOPE_NAMED(timer, "tagged");
	const u64 seal = torture_seal(timer.begin, pass->writer, DRIVER);

	kspan_set_value(&timer, seal);
	kspan_tag_text(&timer, "text", torture_text(seal));
	kspan_tag_int(&timer, "number", torture_number(seal));
	torture_enter(DRIVER, TORTURE_TAGGED, &(struct torture_entry){ .ended = 1 });
}

static noinline void fire_stages(struct torture_pass *pass)
{
	KSPAN_STAGES(stages, "staged");
	unsigned int i;

	for (i = 0; i < 3; i++) {
		kspan_stage(&stages, "stage");
		if (i == 1)
			fire_scope(pass);
	}
	torture_enter(DRIVER, TORTURE_STAGED, &(struct torture_entry){ .ended = 1 });
	torture_enter(DRIVER, TORTURE_STAGE, &(struct torture_entry){ .ended = i });
}

static bool start_timer(struct kspan_timer *timer, unsigned int key)
{
	KSPAN_START(timer, "timer");
	return true;
}

static void fire_timer(struct torture_pass *pass)
{
	torture_start(pass, DRIVER, TORTURE_TIMER, start_timer);
}

static bool start_keyed(struct kspan_timer *unused, unsigned int key)
{
	struct kspan_timer *timer = KSPAN_START_KEY(key, "keyed");

	kspan_tag_int(timer, "odd", key & 1);
	return timer != &__kspan_stopped;
}

static void fire_keyed(struct torture_pass *pass)
{
	torture_start(pass, DRIVER, TORTURE_KEYED, start_keyed);
}

static noinline void fire_laps(struct torture_pass *pass)
{
	unsigned int laps = torture_laps(pass->writer), i;

	KSPAN_ACCUM(accum, "laps");

	for (i = 0; i < laps; i++) {
		kspan_lap_start(&accum);
		kspan_lap_stop(&accum);
	}
	torture_enter(DRIVER, TORTURE_LAPS, &(struct torture_entry){ .ended = 1, .laps = laps });
}

static noinline void fire_log(struct torture_pass *pass)
{
	u64 nonce = torture_roll(pass);

	kspan_log_info(TORTURE_LOG_FORMAT, nonce, torture_seal(nonce, pass->writer, DRIVER),
		       torture_filler(nonce));
	torture_enter(DRIVER, TORTURE_LOG, &(struct torture_entry){ .ended = 1 });
}

static void (*const rarer_forms[])(struct torture_pass *pass) = {
	fire_scope, fire_stages, fire_value, fire_tagged, fire_timer, fire_keyed, fire_laps,
	fire_log, fire_fixed,
};

static void fire(struct torture_pass *pass)
{
	fire_between(pass);
	rarer_forms[torture_roll(pass) % ARRAY_SIZE(rarer_forms)](pass);
}

static void fire_every_form(void)
{
	struct torture_pass pass = {
		.random_state = kspan_cycles(),
		.writer = torture_writer(current->pid, KSPAN_CONTEXT_TASK, 0),
	};
	size_t i;

	fire_between(&pass);
	for (i = 0; i < ARRAY_SIZE(rarer_forms); i++)
		rarer_forms[i](&pass);
}

static int __init torture_driver_init(void)
{
	fire_every_form();
	if (fail)
		return -ENODEV;
	torture_set_driver(DRIVER, fire);
	return 0;
}

static void __exit torture_driver_exit(void)
{
	torture_set_driver(DRIVER, NULL);
	fire_every_form();
}

module_init(torture_driver_init);
module_exit(torture_driver_exit);

MODULE_DESCRIPTION("Sites for kspan's torture test");
MODULE_LICENSE("GPL");
