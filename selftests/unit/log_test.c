// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "render/log.h"
#include "sample.h"
#include "source/records.h"

#define ORIGIN 5000000

FIXTURE(log) {
	struct sample sample;
	struct kspan_summary total;
	struct kspan_run_info info;
	struct kspan_view view;
	struct kspan_log log;
	bool late;
};

#define fixture_t FIXTURE_DATA(log)

FIXTURE_SETUP(log)
{
	kspan_clock_from_hz(&self->info.clock, 1000000000);
	self->view.clock = &self->info.clock;
	self->info.begin.cycles = ORIGIN;
	kspan_log_init(&self->log, &self->view, &self->info, &self->total);
	sample_site(&self->sample, 1, "nvme", "prep_rq");
}

FIXTURE_TEARDOWN(log)
{
	kspan_log_destroy(&self->log);
	kspan_summary_clear(&self->total);
}

/* The lines of the records that were added since the last call. */
static const char *lines(fixture_t *self)
{
	self->view.out = sample_open();
	for (size_t at = 0; at < self->sample.len;) {
		struct kspan_record_reader reader = {};
		struct kspan_event event;
		int size = kspan_record_decode(self->sample.bytes + at, self->sample.len - at,
					       &event, &reader);

		if (size <= 0 || kspan_log_add(&self->log, &event, self->late) ||
		    kspan_summary_add(&self->total, &event))
			abort();
		at += size;
	}
	self->sample.len = 0;
	return sample_close(self->view.out);
}

static void lose(fixture_t *self, uint64_t count)
{
	struct kspan_lost_rec *rec = sample_record(&self->sample, KSPAN_REC_LOST, sizeof(*rec));

	rec->cpu = 2;
	rec->count = count;
	rec->at = ORIGIN + 7;
}

static void log_site(fixture_t *self, uint32_t id, enum kspan_log_type type)
{
	struct kspan_site_rec *rec = sample_site(&self->sample, id, "nvme", "%s");

	rec->kind = KSPAN_KIND_LOG;
	rec->log_type = type;
}

TEST_F(log, a_loop_ends_at_its_extent_and_its_stack_follows)
{
	struct kspan_span_rec *rec;

	sample_stack(&self->sample, 9, "inner+0x1/0x2 [nvme]", "out\ner");
	rec = sample_span(&self->sample, 1, 0, ORIGIN, 500);
	rec->extent = 900;
	rec->laps = 5;
	rec->stack = 9;
	rec->flags = KSPAN_SPAN_VALUE | KSPAN_SPAN_ONE_THREAD | KSPAN_SPAN_SLEPT;
	self->info.filter.sample = 2;

	EXPECT_STREQ(lines(self),
		     "0.000000900 cpu0 fio/412 drivers/pci.c:10] prep_rq time: 500 ns in 5 laps over 900 ns (cumulative: >=500 ns, max: >=500 ns, #called: >=1) [value 0x0] [slept]\n"
		     "    inner+0x1/0x2 [nvme]\n"
		     "    out\\x0aer\n");
}

TEST_F(log, each_type_of_log_line_reads_as_one_safe_line)
{
	log_site(self, 2, KSPAN_LOG_ERROR);
	log_site(self, 3, KSPAN_LOG_STATE);
	log_site(self, 4, KSPAN_LOG_ALLOC);
	sample_line(&self->sample, 2, ORIGIN + 1, "-EIO", "tag\n\033[2J")->number = -5;
	sample_line(&self->sample, 3, ORIGIN + 2, "init", "pro")->flags = KSPAN_LOG_TRUNCATED;
	sample_line(&self->sample, 4, ORIGIN + 3, "kmalloc", "a ring")->number = 4096;

	EXPECT_STREQ(lines(self),
		     "0.000000001 cpu0 fio/412 drivers/pci.c:20] work() error: tag\\x0a\\x1b[2J [code -5, -EIO]\n"
		     "0.000000002 cpu0 fio/412 drivers/pci.c:30] work() info: pro [truncated] [status init]\n"
		     "0.000000003 cpu0 fio/412 drivers/pci.c:40] work() info: 4096 bytes from kmalloc for a ring\n");
}

TEST_F(log, stacks_are_bounded_and_the_oldest_go_first)
{
	static const char frames[4096];
	const uint64_t last = 3 * KSPAN_STACK_CACHE_BYTES / sizeof(frames);
	struct kspan_stack stack = { .frames = frames, .bytes = sizeof(frames) };
	struct kspan_stack_cache *stacks = &self->log.stacks;

	for (stack.id = 1; stack.id <= last; stack.id++) {
		ASSERT_EQ(kspan_stack_cache_add(stacks, &stack), 0);
		ASSERT_LE(stacks->bytes, KSPAN_STACK_CACHE_BYTES);
	}
	EXPECT_EQ(kspan_stack_cache_find(stacks, 1), NULL);
	EXPECT_NE(kspan_stack_cache_find(stacks, last - 4000), NULL);
	EXPECT_EQ(kspan_stack_cache_find(stacks, last + KSPAN_STACK_CACHE_SLOTS), NULL);
}

TEST_F(log, the_threshold_is_strict_at_any_frequency)
{
	struct kspan_filter filter = { .slower_than_ps = 1000 };

	EXPECT_EQ(kspan_filter_min_cycles(&filter, &self->info.clock), 0);
	filter.has_threshold = true;
	EXPECT_EQ(kspan_filter_min_cycles(&filter, &self->info.clock), 2);
	self->info.clock.hz = 2600000000;
	EXPECT_EQ(kspan_filter_min_cycles(&filter, &self->info.clock), 3);
	self->info.clock.hz = 2400000000;
	EXPECT_EQ(kspan_filter_min_cycles(&filter, &self->info.clock), 3);
}

TEST_F(log, the_bracket_covers_the_lines_of_its_own_site)
{
	sample_site(&self->sample, 2, "nvme", "irq");
	sample_span(&self->sample, 1, 1, ORIGIN + 1000, 41700);
	sample_span(&self->sample, 2, 1, ORIGIN + 50000, 90000);
	lines(self);
	sample_span(&self->sample, 1, 1, ORIGIN + 1201101, 3210);

	EXPECT_STREQ(lines(self),
		     "0.001204311 cpu1 fio/412 drivers/pci.c:10] prep_rq time: 3.21 us (cumulative: 44.9 us, max: 41.7 us, #called: 2)\n");
}

TEST_F(log, after_a_loss_the_figures_are_lower_bounds)
{
	lose(self, 30);
	sample_span(&self->sample, 1, 0, ORIGIN, 500);

	EXPECT_STREQ(lines(self),
		     "0.000000007 cpu2 lost 30 spans\n"
		     "0.000000500 cpu0 fio/412 drivers/pci.c:10] prep_rq time: 500 ns (cumulative: >=500 ns, max: >=500 ns, #called: >=1)\n");
}

TEST_F(log, a_line_tells_of_interrupts_migration_and_lateness)
{
	struct kspan_span_rec *rec = sample_span(&self->sample, 1, 0, ORIGIN - 900, 500);

	rec->writer = (struct kspan_writer){ .context = KSPAN_CONTEXT_HARDIRQ, .comm = "x\ny" };
	rec->flags = KSPAN_SPAN_BEGIN_CPU;
	rec->begin_cpu = 3;
	self->late = true;
	self->view.cycles = true;

	EXPECT_STREQ(lines(self),
		     "-0.000000400 cpu0 x\\x0ay/0 drivers/pci.c:10] prep_rq time: 500 cycles (cumulative: 500 cycles, max: 500 cycles, #called: 1) [from cpu3] [hardirq] [late]\n");
}

TEST_F(log, a_span_may_begin_before_the_run_on_an_unknown_cpu)
{
	self->view.format = KSPAN_FORMAT_JSON;
	sample_span(&self->sample, 1, 1, ORIGIN - 2, 5);
	lose(self, 30);

	EXPECT_STREQ(lines(self),
		     "{\"type\":\"span\",\"site\":1,\"kind\":\"scope\",\"module\":\"nvme\",\"label\":\"prep_rq\",\"file\":\"drivers/pci.c\",\"line\":10,\"function\":\"work\",\"cpu\":1,\"tid\":412,\"comm\":\"fio\",\"context\":\"task\",\"begin_ps\":-2000,\"duration_ps\":5000,\"extent_ps\":5000,\"cycles\":5,\"laps\":null,\"value\":null,\"begin_cpu\":null,\"slept\":null,\"preempted\":null,\"crossed\":false,\"level\":null,\"message\":null,\"truncated\":null,\"code\":null,\"status\":null,\"migrated\":null,\"code_name\":null,\"allocator\":null,\"purpose\":null,\"size\":null,\"tags\":{},\"bytes\":null,\"submit_cpu\":null,\"submit_tid\":null,\"submit_comm\":null,\"submit_context\":null,\"stack\":null,\"late\":false}\n"
		     "{\"type\":\"lost\",\"cpu\":2,\"count\":30,\"begin_ps\":7000}\n");
}

TEST_F(log, the_summary_accounts_for_every_span_and_line)
{
	const char *text;
	struct kspan_counts *counts;
	const struct kspan_result total = { .kind = KSPAN_RESULT_TOTAL, .summary = &self->total };

	self->view.format = KSPAN_FORMAT_JSON;
	sample_span(&self->sample, 1, 1, ORIGIN, 5);
	log_site(self, 2, KSPAN_LOG_INFO);
	sample_line(&self->sample, 2, ORIGIN, "", "up");
	lose(self, 32);
	counts = &sample_stats(&self->sample, 1, 1, SPANS({ 5, 36 }))->counts;
	counts->lost = 30;
	counts->filtered = 5;
	sample_stats(&self->sample, 2, 1, SPANS({ 0, 3 }))->counts.lost = 2;
	lines(self);

	self->view.out = sample_open();
	kspan_log_close(&self->log, &total);
	text = sample_close(self->view.out);
	EXPECT_TRUE(strstr(text, "\"count\":36,\"delivered\":1,\"lost\":30,\"filtered\":5,"));
	EXPECT_TRUE(strstr(text, "\"lines\":{\"count\":3,\"delivered\":1,\"lost\":2}"));
}

TEST_F(log, a_muted_log_counts_and_prints_nothing)
{
	self->log.muted = true;
	sample_span(&self->sample, 1, 1, ORIGIN, 5);
	lose(self, 30);

	EXPECT_STREQ(lines(self), "");
	EXPECT_EQ(self->log.skipped, 1);
	EXPECT_EQ(self->log.lost, 30);
}

TEST_F(log, a_span_of_an_unknown_site_is_refused)
{
	const struct kspan_event event = { .type = KSPAN_EVENT_SPAN, .span.site = 9 };

	EXPECT_EQ(kspan_log_add(&self->log, &event, false), -EBADMSG);
}

TEST_HARNESS_MAIN
