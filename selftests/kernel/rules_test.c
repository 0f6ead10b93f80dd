// SPDX-License-Identifier: GPL-2.0
/* What is on, for whom, and what outlives a driver. */
#include <signal.h>
#include <sys/ioctl.h>

#include "client.h"
#include "guest.h"
#include "harness.h"

FIXTURE(rules)
{
	int fd;
};

FIXTURE_SETUP(rules)
{
	reload_kspan("");
	self->fd = open_kspan();
}

FIXTURE_TEARDOWN(rules)
{
	close(self->fd);
}

static bool is_on(const char *label)
{
	return total_result(label).site.flags & KSPAN_SITE_ON;
}

TEST_F(rules, sites_start_off_and_count_nothing)
{
	struct result got;

	fire("empty 10");
	got = total_result("empty");
	EXPECT_EQ(got.site.flags & ~KSPAN_SITE_NET, KSPAN_SITE_LOADED);
	EXPECT_EQ(got.counts.count, 0);
}

TEST_F(rules, a_run_has_its_own_max_and_the_totals_keep_theirs)
{
	struct result got;
	int run;

	ASSERT_EQ(send_rule(self->fd, KSPAN_IOC_ENABLE, "kspan_test:between"), 0);
	fire("between 9000000");
	run = start_run("kspan_test", 0);
	fire("between 100 3");
	got = run_result(run, "between", KSPAN_SNAPSHOT_STOP);
	close(run);

	EXPECT_EQ(got.counts.count, 3);
	EXPECT_EQ(got.counts.max, 100);
	EXPECT_EQ(got.in_buckets, 3);
	EXPECT_EQ(total_result("between").counts.max, 9000000);
	EXPECT_TRUE(is_on("between"));
	EXPECT_FALSE(is_on("empty"));
}

TEST_F(rules, overlapping_runs_see_their_own_spans_whatever_disable_and_reset_do)
{
	int first = start_run("kspan_test", 0), second;

	fire("between 10");
	second = start_run("kspan_test:bet*", 0);
	fire("between 200");
	ASSERT_EQ(send_rule(self->fd, KSPAN_IOC_DISABLE, NULL), 0);
	ASSERT_EQ(send_rule(self->fd, KSPAN_IOC_RESET, NULL), 0);
	fire("between 3000");
	EXPECT_EQ(run_result(first, "between", KSPAN_SNAPSHOT_STOP).counts.sum_low, 3210);
	fire("between 40000");
	EXPECT_EQ(run_result(first, "between", 0).counts.count, 0);
	EXPECT_EQ(run_result(second, "between", KSPAN_SNAPSHOT_STOP).counts.sum_low, 43200);
	EXPECT_EQ(run_result(second, "empty", 0).site.id, 0);
	EXPECT_EQ(total_result("between").counts.sum_low, 43000);
}

TEST_F(rules, the_last_standing_rule_to_match_decides)
{
	ASSERT_EQ(send_rule(self->fd, KSPAN_IOC_ENABLE, "kspan-test.ko"), 0);
	ASSERT_EQ(send_rule(self->fd, KSPAN_IOC_DISABLE, "*:e*"), 0);
	ASSERT_EQ(send_rule(self->fd, KSPAN_IOC_ENABLE, "*:ex?ts"), 0);
	EXPECT_TRUE(is_on("between"));
	EXPECT_FALSE(is_on("empty"));
	EXPECT_TRUE(is_on("exits"));
}

TEST_F(rules, detail_narrows_a_rule)
{
	struct kspan_rule_req req = { .size = sizeof(req), .rule.max_detail = 1 };

	ASSERT_EQ(ioctl(self->fd, KSPAN_IOC_ENABLE, &req), 0);
	fire("details");
	EXPECT_EQ(total_result("details").counts.count, 1);
	EXPECT_EQ(total_result("fine print").counts.count, 0);
	EXPECT_EQ(total_result("fine print").site.detail, 2);
}

TEST_F(rules, rules_are_bounded_and_repeats_take_no_room)
{
	char selector[32];

	for (int i = 0; i < 2 * KSPAN_MAX_RULES; i++) {
		snprintf(selector, sizeof(selector), "absent%d", i / 2);
		ASSERT_EQ(send_rule(self->fd, KSPAN_IOC_ENABLE, selector), 0);
	}
	EXPECT_EQ(send_rule(self->fd, KSPAN_IOC_ENABLE, "kspan_test"), -ENOSPC);
	EXPECT_FALSE(is_on("empty"));
	EXPECT_EQ(send_rule(self->fd, KSPAN_IOC_DISABLE, NULL), 0);
	EXPECT_EQ(send_rule(self->fd, KSPAN_IOC_ENABLE, "kspan_test"), 0);
}

TEST_F(rules, a_run_goes_with_its_killed_owner)
{
	pid_t child = fork();
	int status;

	if (!child) {
		start_run("kspan_test", KSPAN_START_STREAM);
		raise(SIGSTOP);
	}
	ASSERT_EQ(waitpid(child, &status, WUNTRACED), child);
	EXPECT_TRUE(is_on("empty"));
	EXPECT_EQ(get_info(self->fd).stream_pid, child);
	kill(child, SIGKILL);
	ASSERT_EQ(waitpid(child, &status, 0), child);
	EXPECT_FALSE(is_on("empty"));
	EXPECT_EQ(get_info(self->fd).stream_pid, 0);
}

TEST_F(rules, a_run_sees_init_and_exit_of_a_driver_loaded_later)
{
	int run = start_run("kspan_life", 0);
	struct result init;

	ASSERT_EQ(load_module(LIFE_DRIVER, ""), 0);
	ASSERT_EQ(unload_module("kspan_life"), 0);
	init = run_result(run, "init", KSPAN_SNAPSHOT_STOP);
	close(run);

	EXPECT_EQ(init.counts.count, 1);
	EXPECT_EQ(init.site.flags & ~KSPAN_SITE_NET, 0);
	EXPECT_STREQ(init.file, "life/main.c");
	EXPECT_EQ(total_result("exit").counts.count, 1);
}

TEST_F(rules, a_failed_init_leaves_its_span)
{
	int run = start_run("kspan_life", 0);

	ASSERT_EQ(load_module(LIFE_DRIVER, "fail=1"), -ENODEV);
	EXPECT_EQ(run_result(run, "init", 0).counts.count, 1);
}

TEST_F(rules, one_identity_is_one_site_across_files_and_reloads)
{
	struct result got;

	ASSERT_EQ(send_rule(self->fd, KSPAN_IOC_ENABLE, "kspan_life"), 0);
	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(load_module(LIFE_DRIVER, ""), 0);
		ASSERT_EQ(unload_module("kspan_life"), 0);
	}
	got = total_result("shared");
	EXPECT_EQ(got.counts.count, 6);
	EXPECT_STREQ(got.file, "life/common/shared.h");

	ASSERT_EQ(send_rule(self->fd, KSPAN_IOC_RESET, "kspan_life"), 0);
	EXPECT_EQ(total_result("shared").site.id, 0);
}

TEST_F(rules, a_scope_survives_its_site_being_disabled_and_reset)
{
	ASSERT_EQ(send_rule(self->fd, KSPAN_IOC_ENABLE, "kspan_test:sleep"), 0);
	for (int cpu = 0; cpu < 4; cpu++)
		fire_on(cpu, "sleep 1000");
	usleep(300000);
	ASSERT_EQ(send_rule(self->fd, KSPAN_IOC_DISABLE, NULL), 0);
	ASSERT_EQ(send_rule(self->fd, KSPAN_IOC_RESET, NULL), 0);
	reap();
	EXPECT_EQ(total_result("sleep").counts.count, 0);
}

TEST(the_enable_parameter_takes_a_list)
{
	reload_kspan("enable=kspan_test:empty,kspan_life");
	EXPECT_TRUE(is_on("empty"));
	EXPECT_FALSE(is_on("between"));
	ASSERT_EQ(load_module(LIFE_DRIVER, ""), 0);
	EXPECT_EQ(total_result("init").counts.count, 1);
}

TEST_HARNESS_MAIN
