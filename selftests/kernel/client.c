// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <uapi/kspan_match.h>
#include <unistd.h>

#include "client.h"

void check(bool ok, const char *what)
{
	if (ok)
		return;
	fprintf(stderr, "# %s: %s\n", what, strerror(errno));
	abort();
}

int open_kspan(void)
{
	int fd = open("/dev/kspan", O_RDWR | O_NONBLOCK | O_CLOEXEC);

	check(fd >= 0, "open /dev/kspan");
	return fd;
}

struct kspan_info get_info(int fd)
{
	struct kspan_info info = { .size = sizeof(info) };

	check(!ioctl(fd, KSPAN_IOC_INFO, &info), "INFO");
	return info;
}

static struct kspan_rule make_rule(const char *selector)
{
	struct kspan_rule rule;

	kspan_rule_init(&rule);
	check(!selector || !kspan_rule_select(&rule, selector), "selector");
	return rule;
}

int send_rule(int fd, unsigned long request, const char *selector)
{
	struct kspan_rule_req req = { .size = sizeof(req), .rule = make_rule(selector) };

	return ioctl(fd, request, &req) ? -errno : 0;
}

int start_filtered(const char *selector, __u8 log_level, struct kspan_start_req req)
{
	struct kspan_rule_req select = { .size = sizeof(select), .rule = make_rule(selector) };
	int fd = open_kspan();

	select.rule.log_level = log_level;
	req.size = sizeof(req);
	check(!ioctl(fd, KSPAN_IOC_SELECT, &select), "SELECT");
	check(!ioctl(fd, KSPAN_IOC_START, &req), "START");
	return fd;
}

int start_run(const char *selector, __u32 flags)
{
	return start_filtered(selector, 0, (struct kspan_start_req){ .flags = flags });
}

void add_counts(struct kspan_counts *sum, const struct kspan_counts *more)
{
	if (more->count && (!sum->count || more->min < sum->min))
		sum->min = more->min;
	if (more->count && more->max > sum->max)
		sum->max = more->max;
	sum->count += more->count;
	sum->sum_high += more->sum_high +
			 __builtin_add_overflow(sum->sum_low, more->sum_low, &sum->sum_low);
	for (__u64 *to = &sum->invalid; to < (__u64 *)(sum + 1); to++)
		*to += ((const __u64 *)more)[to - (__u64 *)sum];
}

static void add_stats(struct result *result, const struct kspan_stats_rec *stats)
{
	const struct kspan_bucket *buckets =
		(const void *)((const char *)stats + stats->buckets_at);

	add_counts(&result->counts, &stats->counts);
	for (int i = 0; i < stats->nr_buckets; i++) {
		result->buckets[buckets[i].index] += buckets[i].count;
		result->in_buckets += buckets[i].count;
	}
}

int try_request(int fd, unsigned long request, void *arg)
{
	return ioctl(fd, request, arg) ? -errno : 0;
}

char *fetch_snapshot(int fd, size_t bytes)
{
	char *records = malloc(bytes + 1);
	struct kspan_fetch_req fetch = { sizeof(fetch), 0, (uintptr_t)records, 0, bytes };

	check(!ioctl(fd, KSPAN_IOC_FETCH, &fetch) && fetch.bytes == bytes, "FETCH");
	return records;
}

struct result find_result(const char *records, size_t bytes, const char *label)
{
	struct result result = {};

	for_each_record(record, records, bytes) {
		const struct kspan_site_rec *site = (const void *)record;
		const struct kspan_stats_rec *stats = (const void *)record;

		if (record->type == KSPAN_REC_SITE &&
		    !strcmp(string_at(site, site->label_at), label)) {
			check(!result.site.id, "one row for the label");
			result.site = *site;
			strcpy(result.file, string_at(site, site->file_at));
		} else if (record->type == KSPAN_REC_STATS && stats->site == result.site.id) {
			add_stats(&result, stats);
		}
	}
	return result;
}

static struct result snapshot(int fd, const char *label, __u32 kind, __u32 flags)
{
	struct kspan_snapshot_req req = { .size = sizeof(req), .flags = flags, .kind = kind };
	struct result result;
	char *records;

	check(!ioctl(fd, KSPAN_IOC_SNAPSHOT, &req), "SNAPSHOT");
	records = fetch_snapshot(fd, req.bytes);
	result = find_result(records, req.bytes, label);
	free(records);
	return result;
}

struct result run_result(int fd, const char *label, __u32 flags)
{
	return snapshot(fd, label, KSPAN_SNAPSHOT_OF_RUN, flags);
}

struct result total_result(const char *label)
{
	int fd = open_kspan();
	struct result result = snapshot(fd, label, KSPAN_SNAPSHOT_OF_TOTALS, 0);

	close(fd);
	return result;
}

bool drain(int fd, struct delivery *delivery, size_t chunk)
{
	size_t before = delivery->bytes;
	ssize_t got;

	do {
		delivery->records = realloc(delivery->records, delivery->bytes + chunk);
		got = read(fd, delivery->records + delivery->bytes, chunk);
		delivery->bytes += got > 0 ? got : 0;
	} while (got > 0);
	check(!got || errno == EAGAIN, "read");

	for_each_record(record, delivery->records + before, delivery->bytes - before) {
		check(record->size && record->size % 8 == 0, "a record's size");
		if (record->type == KSPAN_REC_SPAN)
			delivery->spans++;
		else if (record->type == KSPAN_REC_LOG)
			delivery->lines++;
		else if (record->type == KSPAN_REC_LOST)
			delivery->lost += ((const struct kspan_lost_rec *)record)->count;
	}
	return !got;
}

const struct kspan_site_rec *find_site(const struct delivery *delivery, __u32 id)
{
	for_each_record(record, delivery->records, delivery->bytes) {
		const struct kspan_site_rec *site = (const void *)record;

		if (record->type == KSPAN_REC_SITE && site->id == id)
			return site;
	}
	return NULL;
}

struct result stop_and_drain(int run, const char *label, struct delivery *got)
{
	struct result result = run_result(run, label, KSPAN_SNAPSHOT_STOP);

	check(drain(run, got, CHUNK), "the stream's end");
	return result;
}

const void *nth_record(const struct delivery *got, int type, int nth)
{
	for_each_record(record, got->records, got->bytes)
		if (record->type == type && !nth--)
			return record;
	check(false, "enough records");
	return NULL;
}
