// SPDX-License-Identifier: GPL-2.0
/* The least that BPF can do to time a function: one fsession, and a histogram of nanoseconds. */
#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>

#include "session.h"

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, SESSION_BUCKETS);
	__type(key, __u32);
	__type(value, __u64);
} buckets SEC(".maps");

bool bpf_session_is_return(void *ctx) __ksym;
__u64 *bpf_session_cookie(void *ctx) __ksym;

SEC("fentry") int time_call(void *ctx)
{
	__u64 *begin = bpf_session_cookie(ctx), now = bpf_ktime_get_ns(), *count;
	__u32 bucket;

	if (!bpf_session_is_return(ctx)) {
		*begin = now;
		return 0;
	}
	bucket = now - *begin < SESSION_BUCKETS ? now - *begin : SESSION_BUCKETS - 1;
	count = bpf_map_lookup_elem(&buckets, &bucket);
	if (count)
		++*count;
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
