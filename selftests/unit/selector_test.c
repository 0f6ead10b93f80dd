// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include <uapi/kspan_match.h>

#include "analysis/suggest.h"
#include "sample.h"

static const struct kspan_site_info site = {
	.module = "nvme_core",
	.label = "irq: 5*",
	.file = "host/pci.c",
	.function = "nvme_irq",
	.line = 961,
	.detail = 1,
};

static struct kspan_rule rule_of(const char *selector)
{
	struct kspan_rule rule;

	kspan_rule_init(&rule);
	if (kspan_rule_select(&rule, selector))
		abort();
	return rule;
}

static bool selects(const char *selector)
{
	struct kspan_rule rule = rule_of(selector);

	return kspan_site_matches(&site, &rule);
}

TEST(a_glob_matches_the_whole_name)
{
	EXPECT_TRUE(kspan_glob_match("*", ""));
	EXPECT_TRUE(kspan_glob_match("a*b*c", "abxbxc"));
	EXPECT_TRUE(kspan_glob_match("caf?", "caf\xc3\xa9"));
	EXPECT_TRUE(kspan_glob_match("[a]", "[a]"));
	EXPECT_FALSE(kspan_glob_match("a*b", "abc"));
	EXPECT_FALSE(kspan_glob_match("nvme", "nvme_core"));
	EXPECT_FALSE(kspan_glob_match("a?", "a"));
	EXPECT_FALSE(kspan_glob_match("a\\*", "ab"));
}

TEST(a_selector_is_split_at_its_first_colon)
{
	EXPECT_TRUE(selects("nvme_core"));
	EXPECT_TRUE(selects("nvme-core.ko"));
	EXPECT_TRUE(selects("nvme*:irq: 5\\*"));
	EXPECT_FALSE(selects("nvme*:irq"));
	EXPECT_FALSE(selects("irq*"));
}

TEST(file_line_function_and_detail_each_narrow_a_rule)
{
	struct kspan_rule rule = { .file = "pci.c", .function = "*_irq", .line = 961 };

	EXPECT_FALSE(kspan_site_matches(&site, &rule));
	rule.max_detail = 1;
	EXPECT_TRUE(kspan_site_matches(&site, &rule));
	rule.line = 960;
	EXPECT_FALSE(kspan_site_matches(&site, &rule));
	rule = (struct kspan_rule){ .file = "ci.c", .max_detail = 1 };
	EXPECT_FALSE(kspan_site_matches(&site, &rule));
	rule = (struct kspan_rule){ .function = "irq", .max_detail = 1 };
	EXPECT_FALSE(kspan_site_matches(&site, &rule));
}

FIXTURE(sites) {
	struct kspan_summary known;
	char text[KSPAN_SUGGESTIONS * (KSPAN_SELECTOR_BYTES + 1)];
};

#define fixture_t FIXTURE_DATA(sites)

FIXTURE_SETUP(sites)
{
	static struct sample sample;

	sample_site(&sample, 1, "nvme", "prep_rq_slowly");
	sample_site(&sample, 2, "nvme", "prep_rq_one");
	sample_site(&sample, 3, "nvme", "prep_rqs");
	sample_site(&sample, 4, "nvme", "prep_rq");
	sample_site(&sample, 5, "nvme", "prep_rq");
	sample_site(&sample, 6, "ahci", "interrupt");
	ASSERT_EQ(sample_add_up(&self->known, sample.bytes, sample.len), 0);
}

FIXTURE_TEARDOWN(sites)
{
	kspan_summary_clear(&self->known);
}

static const char *near(fixture_t *self, const char *selector)
{
	struct kspan_rule rule = rule_of(selector);
	struct kspan_suggestions found;
	char *at = self->text;

	kspan_suggest_selectors(&self->known, &rule, &found);
	*at = '\0';
	for (size_t i = 0; i < found.len; i++)
		at += sprintf(at, "%s%s", i ? " " : "", found.selectors[i]);
	return self->text;
}

TEST_F(sites, several_selectors_keep_what_any_of_them_matches)
{
	const struct kspan_rule rules[] = { rule_of("ahci"), rule_of("*:prep_rq") };

	kspan_summary_keep(&self->known, rules, ARRAY_SIZE(rules));
	ASSERT_EQ(self->known.nr_entries, 3);
	EXPECT_EQ(self->known.entries[0]->site->id, 4);
	EXPECT_EQ(self->known.entries[2]->site->id, 6);
}

TEST_F(sites, a_slip_of_the_finger_gets_the_name_that_was_meant)
{
	EXPECT_STREQ(near(self, "nmve"), "nvme");
	EXPECT_STREQ(near(self, "NVME"), "nvme");
	EXPECT_STREQ(near(self, "ahic:interrupx"), "ahci:interrupt");
	EXPECT_STREQ(near(self, "zram"), "");
}

TEST_F(sites, a_near_module_comes_before_a_near_label)
{
	for (uint32_t id = 20; id < 24; id++) {
		const char label[] = { 'j', 'o', 'o', 'l', (char)('a' + id - 20), 0 };
		const struct kspan_event event = { KSPAN_EVENT_SITE, .site = {
			.module = "jool_common", .label = label, .file = "", .function = "",
			.id = id,
		} };

		ASSERT_EQ(kspan_summary_add(&self->known, &event), 0);
	}
	EXPECT_STREQ(near(self, "jool"), "jool_common jool_common:joola jool_common:joolb");
}

TEST_F(sites, a_label_is_found_without_its_module_or_in_another)
{
	EXPECT_STREQ(near(self, "interrupt"), "ahci:interrupt");
	EXPECT_STREQ(near(self, "nvme:interrupt"), "ahci:interrupt");
}

TEST_F(sites, the_three_nearest_names_come_in_order_and_once_each)
{
	EXPECT_STREQ(near(self, "nvme:prep"), "nvme:prep_rq nvme:prep_rqs nvme:prep_rq_one");
}

TEST_HARNESS_MAIN
