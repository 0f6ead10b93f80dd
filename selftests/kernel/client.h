/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A reader written from the uapi alone, sharing no code with the tool. Whatever
 * is not itself under test ends the test with a message if it fails.
 */
#ifndef KSPAN_SELFTESTS_CLIENT_H
#define KSPAN_SELFTESTS_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <uapi/kspan.h>
#include <uapi/kspan_hist.h>

/* One site in a snapshot, over all CPUs. Its site.id is 0 if there was none. */
struct result {
	struct kspan_site_rec site;
	char file[KSPAN_NAME_BYTES];
	struct kspan_counts counts;
	__u64 buckets[KSPAN_HIST_BUCKETS];
	__u64 in_buckets;
};

/* What a stream has delivered. The records lie end to end. */
struct delivery {
	char *records;
	size_t bytes;
	__u64 spans;
	__u64 lines;
	__u64 lost;
};

#define for_each_record(record, start, bytes)					\
	for (const struct kspan_rec *record = (const void *)(start);		\
	     (const char *)record < (start) + (bytes);				\
	     record = (const void *)((const char *)record + record->size))

void check(bool ok, const char *what);

int open_kspan(void);
struct kspan_info get_info(int fd);

/* These return 0 or a negative errno. A NULL selector means all sites. */
int try_request(int fd, unsigned long request, void *arg);
int send_rule(int fd, unsigned long request, const char *selector);

/* Opens the device, and starts a run on it. */
int start_run(const char *selector, __u32 flags);
int start_filtered(const char *selector, __u8 log_level, struct kspan_start_req req);

/* @label is exact. These take a snapshot each. */
struct result run_result(int fd, const char *label, __u32 flags);
struct result total_result(const char *label);

void add_counts(struct kspan_counts *sum, const struct kspan_counts *more);

/* For a snapshot of @bytes that is already taken. The caller frees the records. */
char *fetch_snapshot(int fd, size_t bytes);
struct result find_result(const char *records, size_t bytes, const char *label);

/* Appends all that is ready, @chunk bytes at a time. Returns whether the stream has ended. */
bool drain(int fd, struct delivery *delivery, size_t chunk);

#define CHUNK 65536

struct result stop_and_drain(int run, const char *label, struct delivery *got);

/* Counts from 0. */
const void *nth_record(const struct delivery *got, int type, int nth);

const struct kspan_site_rec *find_site(const struct delivery *delivery, __u32 id);

static inline const char *string_at(const void *record, __u16 offset)
{
	return (const char *)record + offset;
}

#endif /* KSPAN_SELFTESTS_CLIENT_H */
