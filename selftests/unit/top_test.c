// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "core/duration.h"
#include "render/top.h"
#include "sample.h"

FIXTURE(top) {
	struct kspan_summary total;
	struct kspan_top top;
	struct kspan_frame frame;
};

#define fixture_t FIXTURE_DATA(top)

/* Two seconds, in which "often" has 4000 spans of 100 us, and "slow" one of @slow_ns. */
static void tick(fixture_t *self, uint64_t slow_ns)
{
	struct kspan_summary interval = { 0 };
	struct sample sample = { 0 };

	sample_site(&sample, 1, "drv", "often");
	sample_stats(&sample, 1, 0, SPANS({ 100000, 4000 }));
	sample_site(&sample, 2, "drv", "slow");
	if (slow_ns)
		sample_stats(&sample, 2, 0, SPANS({ slow_ns, 1 }));
	sample_site(&sample, 3, "drv", "x\033[2J\n%n");
	if (sample_add_up(&self->total, sample.bytes, sample.len) ||
	    sample_add_up(&interval, sample.bytes, sample.len) ||
	    kspan_top_update(&self->top, &interval, 2 * KSPAN_PS_PER_S))
		abort();
}

/* The screen after @keys. */
static const char *press(fixture_t *self, const char *keys)
{
	struct kspan_clock clock;

	for (; *keys; keys++)
		kspan_top_press(&self->top, (unsigned char)*keys);
	free(self->frame.text);
	if (kspan_clock_from_hz(&clock, 1000000000) ||
	    kspan_top_render(&self->top, &clock, &self->frame))
		abort();
	return self->frame.text;
}

static bool shows(fixture_t *self, const char *keys, const char *text)
{
	return strstr(press(self, keys), text);
}

static const char *chosen(const fixture_t *self)
{
	return self->top.rows[self->top.cursor]->site->label;
}

FIXTURE_SETUP(top)
{
	self->top.total = &self->total;
	self->frame = (struct kspan_frame){ .width = 120, .height = 24 };
	tick(self, 7000000);
}

FIXTURE_TEARDOWN(top)
{
	free(self->frame.text);
	kspan_top_clear(&self->top);
	kspan_summary_clear(&self->total);
}

TEST_F(top, figures_are_of_the_interval_or_of_the_whole_run)
{
	tick(self, 0);
	EXPECT_TRUE(shows(self, "", "2.00k   20.0%   100 us   100 us   100 us"));
	EXPECT_FALSE(shows(self, "", "7.00 ms"));
	EXPECT_TRUE(shows(self, "t", "0.25    0.2%  7.00 ms"));
}

TEST_F(top, the_sparkline_is_scaled_and_has_gaps)
{
	tick(self, 0);
	tick(self, 3000000);
	EXPECT_TRUE(shows(self, "", " # -  "));
	self->frame.unicode = true;
	EXPECT_TRUE(shows(self, "", " \u2588 \u2584  "));
}

TEST_F(top, the_cursor_keeps_to_its_site_as_the_order_changes)
{
	press(self, "m");
	EXPECT_STREQ(chosen(self), "slow");
	press(self, "jk");
	tick(self, 10);
	EXPECT_STREQ(chosen(self), "slow");
	EXPECT_EQ(self->top.cursor, 1);
}

TEST_F(top, a_filter_takes_every_key_until_it_is_kept)
{
	press(self, "/q\xc3\xa9");
	EXPECT_FALSE(self->top.done);
	kspan_top_press(&self->top, KSPAN_KEY_ERASE);
	EXPECT_TRUE(shows(self, "\n\nj", "0 of 3 sites match 'q'"));
	EXPECT_TRUE(shows(self, "\033/V:SL\n", "1 of 3 sites"));
	EXPECT_TRUE(shows(self, "\n", "drv:slow, 1 span,"));
}

TEST_F(top, a_hostile_label_stays_text)
{
	EXPECT_TRUE(shows(self, "", "x\\x1b[2J\\x0a%n"));
	EXPECT_FALSE(shows(self, "G\n", "\033"));
}

TEST_F(top, every_page_fits_any_screen_and_shows_the_cursor)
{
	static const char *const keys[] = { "g", "\nG", "?G", "?G" };

	for (unsigned int i = 0; i < 4 * 30 * 30; i++) {
		unsigned int lines = 0;

		self->frame.width = 1 + i / 4 % 30 * 3;
		self->frame.height = 3 + i / 4 / 30;
		for (const char *text = press(self, keys[i % 4]); *text; text++)
			lines += *text == '\n';
		ASSERT_EQ(lines, self->frame.height);
		ASSERT_LT(self->frame.cursor_line, (int)lines);
	}
}

TEST_HARNESS_MAIN
