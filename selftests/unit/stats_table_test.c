// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "render/escape.h"
#include "render/stats_table.h"
#include "sample.h"

#define EXPECT_HAS(text, part)	EXPECT_TRUE(has(text, part))

FIXTURE(result) {
	struct sample sample;
	struct kspan_summary summary;
	struct kspan_clock clock;
	struct kspan_view view;
	struct kspan_result result;
};

#define fixture_t FIXTURE_DATA(result)

FIXTURE_SETUP(result)
{
	self->clock = (struct kspan_clock){
		.source = KSPAN_CLOCK_SOURCE_CYCLES,
		.name = "tsc",
		.hz = 1000000000,
		.step_cycles = 1,
		.floor_cycles = 12,
	};
	self->view.clock = &self->clock;
	self->result.kind = KSPAN_RESULT_TOTAL;
	self->result.summary = &self->summary;
	self->result.when = KSPAN_TIMESPAN_EMPTY;
	sample_site(&self->sample, 1, "nvme", "irq");
}

FIXTURE_TEARDOWN(result)
{
	kspan_summary_clear(&self->summary);
}

static const char *render(fixture_t *self, enum kspan_format format)
{
	kspan_summary_clear(&self->summary);
	if (sample_add_up(&self->summary, self->sample.bytes, self->sample.len))
		abort();
	self->view.out = sample_open();
	self->view.format = format;
	kspan_result_render(&self->view, &self->result);
	return sample_close(self->view.out);
}

static bool has(const char *text, const char *part)
{
	if (!strstr(text, part))
		fprintf(stderr, "no\n%s\nin\n%s\n", part, text);
	return strstr(text, part);
}

static size_t widest_line(const char *text)
{
	size_t widest = 0;

	for (; *text; text = strchr(text, '\n') + 1) {
		char line[4096];

		snprintf(line, sizeof(line), "%.*s", (int)strcspn(text, "\n"), text);
		if (kspan_text_width(line) > widest)
			widest = kspan_text_width(line);
	}
	return widest;
}

TEST_F(result, a_table_is_aligned_and_says_how_far_to_trust_it)
{
	sample_stats(&self->sample, 1, 0, SPANS({ 20, 1 }, { 3210, 1 }));
	sample_site(&self->sample, 2, "nvme", "\xe5\x89\xb2\xe8\xbe\xbc\xe3\x81\xbf");
	self->result.when = kspan_timespan_from_ms(0, 1500);

	EXPECT_STREQ(render(self, KSPAN_FORMAT_TEXT),
		     "MODULE  LABEL   COUNT    TOTAL     MEAN      MIN       P50       P99      MAX  FILE:LINE\n"
		     "nvme    irq         2  3.23 us  1.62 us  20.0 ns*  20.0 ns*  3.21 us  3.21 us  drivers/pci.c:10\n"
		     "nvme    \xe5\x89\xb2\xe8\xbe\xbc\xe3\x81\xbf      0        0        -        -         -         -        -  drivers/pci.c:20\n"
		     "\n"
		     "2 spans in 1.50 s.\n"
		     "* Near the floor: much of this is the clock, and not the code.\n"
		     "Clock: cycles (tsc) at 1000.000 MHz, step 1.00 ns; an empty scope reads 12.0 ns.\n");
}

TEST_F(result, a_site_that_never_fired_has_no_figures_but_count_and_sum)
{
	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON),
		   "\"count\":0,\"sum_ps\":0,\"min_ps\":null,\"max_ps\":null,\"mean_ps\":null,\"p50_ps\":null,\"p90_ps\":null,\"p99_ps\":null,\"p999_ps\":null,\"invalid\":0,\"estimated\":false,\"near_floor\":false,");
	EXPECT_HAS(render(self, KSPAN_FORMAT_CSV),
		   "\n1,scope,nvme,irq,drivers/pci.c,10,work,0,0,0,,,,,,,,0,false,false,,0,0,,0,0,,,,0,0,,0,,,,,,\n");
}

TEST_F(result, a_sum_beyond_64_bits_is_written_in_full)
{
	sample_stats(&self->sample, 1, 0, SPANS({ 1ULL << 62, 8 }));
	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON), "\"sum_ps\":36893488147419103232000,");
	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON), "\"estimated\":true");
	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT), "\n~ An estimate");
}

TEST_F(result, only_a_timer_has_timers_in_flight)
{
	struct kspan_site_rec *timer = sample_site(&self->sample, 2, "nvme", "request");
	struct kspan_counts *counts = &sample_stats(&self->sample, 2, 0, SPANS({ 50, 97 }))->counts;

	timer->kind = KSPAN_KIND_TIMER;
	timer->in_flight = 2;
	counts->started = 104;
	counts->cancelled = 1;
	counts->abandoned = 4;

	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON), "\"abandoned\":0,\"in_flight\":null");
	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON),
		   "\"started\":104,\"cancelled\":1,\"abandoned\":4,\"in_flight\":2");
	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT), "  CANCELLED  ABANDONED  IN-FLIGHT  ");
	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT), "          1          4          2  ");
}

TEST_F(result, a_loop_has_its_time_per_lap)
{
	sample_site(&self->sample, 2, "nvme", "copy")->kind = KSPAN_KIND_ACCUM;
	sample_stats(&self->sample, 2, 0, SPANS({ 500, 2 }))->counts.laps = 3;

	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON), "\"laps\":null,\"lap_mean_ps\":null,");
	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON), "\"laps\":3,\"lap_mean_ps\":333333,");
	EXPECT_HAS(render(self, KSPAN_FORMAT_CSV), ",3,333333,,");
	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT), "     3   333 ns  drivers");
}

TEST_F(result, only_a_list_has_log_sites)
{
	struct kspan_site_rec *rec = sample_site(&self->sample, 2, "nvme", "link up");

	rec->kind = KSPAN_KIND_LOG;
	rec->log_type = KSPAN_LOG_STATE;
	sample_stats(&self->sample, 2, 0, SPANS({ 0, 5 }));
	for (int format = KSPAN_FORMAT_TEXT; format <= KSPAN_FORMAT_CSV; format++)
		EXPECT_EQ(strstr(render(self, format), "link up"), NULL);

	self->result.kind = KSPAN_RESULT_SITES;
	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT), "link up  off    log    info ");
	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON), "\"level\":\"info\",\"parent\":null}");
}

TEST_F(result, doubts_about_the_counter_are_told_only_while_it_is_in_use)
{
	self->clock.flags = KSPAN_CLOCK_UNSTABLE | KSPAN_CLOCK_EMULATED;
	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT), "\nUnstable counter");
	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON),
		   "\"clock\":{\"source\":\"cycles\",\"hz\":1000000000,\"name\":\"tsc\",\"step_cycles\":1,\"step_ps\":1000,\"floor_cycles\":12,\"floor_ps\":12000,\"flags\":[\"unstable\",\"emulated\"]}");

	self->clock.source = KSPAN_CLOCK_SOURCE_RAW;
	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT), "12.0 ns.\nEmulated CPU");
}

TEST_F(result, an_emulated_counter_gets_one_doubt)
{
	self->clock.flags = KSPAN_CLOCK_VARIABLE | KSPAN_CLOCK_HALTS;
	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT), "is constant.\nThe counter may halt");

	self->clock.flags |= KSPAN_CLOCK_VIRTUAL;
	EXPECT_FALSE(has(render(self, KSPAN_FORMAT_TEXT), "may halt"));
	self->clock.flags ^= KSPAN_CLOCK_VIRTUAL | KSPAN_CLOCK_EMULATED;
	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT), "12.0 ns.\nEmulated CPU");
	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON), "[\"variable\",\"halts\",\"emulated\"]");
}

TEST_F(result, two_peaks_show_as_two)
{
	sample_stats(&self->sample, 1, 0, SPANS({ 1100, 500 }, { 1900, 500 }));
	self->view = (struct kspan_view){ .clock = &self->clock, .width = 40, .cycles = true };
	self->view.histograms = true;

	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT),
		   "     1056 ..    1119  500 |#############\n     1120 ..    1151    0 |\n");
	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT),
		   "     1792 ..    1887    0 |\n     1888 ..    1951  500 |#############\n\n");
	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON),
		   "\"histogram\":[{\"low_cycles\":1088,\"high_cycles\":1119,\"low_ps\":1088000,\"high_ps\":1119000,\"count\":500},{\"low_cycles\":1888,");
}

TEST_F(result, a_far_outlier_shows_and_does_not_merge_the_peaks)
{
	sample_stats(&self->sample, 1, 0, SPANS({ 1100, 500 }, { 1900, 500 }, { 1ULL << 36, 1 }));
	self->view = (struct kspan_view){ .clock = &self->clock, .width = 40, .cycles = true };
	self->view.histograms = true;

	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT),
		   "         1024 ..        1215  500 |#####\n"
		   "         1216 ..        1439    0 |\n"
		   "         1440 ..        1727    0 |\n"
		   "         1728 ..        2047  500 |#####\n"
		   "                                  :\n"
		   "  68719476736 .. 81604378623    1 |.\n");
}

TEST_F(result, text_fits_any_terminal_and_is_whole_elsewhere)
{
	char label[KSPAN_NAME_BYTES] = "\033";

	for (int i = 0; i < 60; i++)
		memcpy(label + 1 + 3 * i, "\xe5\x89\xb2", 3);
	sample_site(&self->sample, 2, "a_module_with_a_long_name", label);
	sample_stats(&self->sample, 2, 0, SPANS({ 20, 1234567 }, { 3210, 1 }));
	self->view.histograms = true;
	EXPECT_HAS(render(self, KSPAN_FORMAT_TEXT), label + 1);

	for (self->view.width = 32; self->view.width < 250; self->view.width++) {
		const char *text = render(self, KSPAN_FORMAT_TEXT);

		ASSERT_LE(widest_line(text), self->view.width);
		ASSERT_TRUE(has(text, " 1234568"));
		ASSERT_EQ(strchr(text, '\033'), NULL);
	}
}

TEST_F(result, cpus_nest_in_json_and_follow_their_site_in_csv)
{
	sample_stats(&self->sample, 1, 3, SPANS({ 50, 2 }));
	sample_stats(&self->sample, 1, 5, SPANS({ 60, 1 }));
	self->summary.by = KSPAN_BY_CPU;

	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON),
		   "\"parts\":[{\"part\":\"cpu\",\"key\":\"3\",\"comm\":null,\"count\":2,");
	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON), "\"key\":\"5\",\"comm\":null,\"count\":1,");
	EXPECT_HAS(render(self, KSPAN_FORMAT_CSV), ",work,0,all,,,3,160000,");
	EXPECT_HAS(render(self, KSPAN_FORMAT_CSV), ",work,0,cpu,5,,1,60000,");
}

TEST_F(result, a_series_has_one_csv_header_and_names_each_part)
{
	self->result.kind = KSPAN_RESULT_INTERVAL;
	self->result.when = kspan_timespan_from_ms(10, 30);
	EXPECT_HAS(render(self, KSPAN_FORMAT_CSV), ",parent\ninterval,10000000000,20000000000,1,");
	EXPECT_HAS(render(self, KSPAN_FORMAT_JSON), "{\"type\":\"interval\",");
	EXPECT_STREQ(render(self, KSPAN_FORMAT_TEXT),
		     "Interval from 0.010 s to 0.030 s: no spans\n");

	self->result.kind = KSPAN_RESULT_TOTAL;
	self->result.continues = true;
	EXPECT_EQ(strncmp(render(self, KSPAN_FORMAT_CSV), "total,10000000000,", 18), 0);
}

TEST_HARNESS_MAIN
