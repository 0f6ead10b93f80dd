/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The interface of /dev/kspan. Documentation/abi.rst walks through it.
 *
 * Requests and records have no holes, are the same for 32-bit and 64-bit
 * readers, and grow only at the end. All times are in cycles of the clock that
 * KSPAN_IOC_INFO describes, unless their name says otherwise.
 */
#ifndef _UAPI_KSPAN_H
#define _UAPI_KSPAN_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define KSPAN_VERSION		"0.2.0"
#define KSPAN_ABI		1	/* changes only if a reader would break */

/* Sizes of strings, with their NUL. */
#define KSPAN_MODULE_BYTES	64
#define KSPAN_NAME_BYTES	256	/* a label, file or function, or a glob for one */
#define KSPAN_COMM_BYTES	16
#define KSPAN_LOG_TEXT_BYTES	256	/* a longer message is cut, and marked */
#define KSPAN_TAG_BYTES		32	/* a tag's name or value, or a request's key */

#define KSPAN_MAX_RULES		1024	/* in one run, and in the standing list */
#define KSPAN_MAX_FRAMES	32	/* the innermost of a stack */
#define KSPAN_MAX_TAGS		4	/* on one span */
#define KSPAN_DETAIL_ALL	255
#define KSPAN_MAX_SITE_ID	0x7fffffff	/* a reader may give higher ids to its own sites */

/*
 * Requests. Each begins with its size as the caller compiled it. Bytes that the
 * module does not know must be zero (E2BIG), and unknown flags give EINVAL.
 * Those marked R or W need a descriptor that is open for reading or writing (EBADF).
 */
#define KSPAN_IOC_MAGIC		0xbb
#define KSPAN_IOC_INFO		_IO(KSPAN_IOC_MAGIC, 0)	/*   struct kspan_info */
#define KSPAN_IOC_ANCHOR	_IO(KSPAN_IOC_MAGIC, 1)	/*   struct kspan_anchor_req */
#define KSPAN_IOC_ENABLE	_IO(KSPAN_IOC_MAGIC, 2)	/* W struct kspan_rule_req */
#define KSPAN_IOC_DISABLE	_IO(KSPAN_IOC_MAGIC, 3)	/* W struct kspan_rule_req */
#define KSPAN_IOC_RESET		_IO(KSPAN_IOC_MAGIC, 4)	/* W struct kspan_rule_req */
#define KSPAN_IOC_SELECT	_IO(KSPAN_IOC_MAGIC, 5)	/* W struct kspan_rule_req */
#define KSPAN_IOC_START		_IO(KSPAN_IOC_MAGIC, 6)	/* W struct kspan_start_req */
#define KSPAN_IOC_SNAPSHOT	_IO(KSPAN_IOC_MAGIC, 7)	/* R struct kspan_snapshot_req */
#define KSPAN_IOC_FETCH		_IO(KSPAN_IOC_MAGIC, 8)	/* R struct kspan_fetch_req */
#define KSPAN_IOC_CALIBRATE	_IO(KSPAN_IOC_MAGIC, 9)	/* W struct kspan_calibrate_req */

/* kspan_info.features */
#define KSPAN_FEATURE_STREAM		(1U << 0)	/* always set */
#define KSPAN_FEATURE_LONG_BUCKETS	(1U << 1)	/* see KSPAN_SNAPSHOT_LONG_BUCKETS */
#define KSPAN_FEATURE_TAGS		(1U << 2)	/* see KSPAN_SNAPSHOT_TAGS */
#define KSPAN_FEATURE_PENDING		(1U << 3)	/* see KSPAN_SNAPSHOT_PENDING */
#define KSPAN_FEATURE_FLIGHT		(1U << 4)	/* see KSPAN_SNAPSHOT_OF_FLIGHT */

enum kspan_clock_source {
	KSPAN_CLOCK_SOURCE_CYCLES = 1,	/* the architecture's counter */
	KSPAN_CLOCK_SOURCE_RAW = 2,	/* the kernel's raw monotonic clock, in ns */
};

/* kspan_info.clock_flags */
#define KSPAN_CLOCK_UNSTABLE	(1U << 0)	/* the kernel distrusts the cycle counter */
#define KSPAN_CLOCK_VARIABLE	(1U << 1)	/* the CPU does not promise it a constant rate */
#define KSPAN_CLOCK_HALTS	(1U << 2)	/* nor that it runs on in deep idle */
#define KSPAN_CLOCK_VIRTUAL	(1U << 3)	/* under a hypervisor */
#define KSPAN_CLOCK_EMULATED	(1U << 4)	/* on an emulated CPU: times are not speed */
#define KSPAN_CLOCK_FORCED	(1U << 5)	/* the source was set by clock= */
#define KSPAN_CLOCK_UNORDERED	(1U << 6)	/* clock=fast: a reading may pass nearby work */

/*
 * All but size and flags is filled in by the module, afresh on each call. A request
 * may end after version, and up to there the layout is the same in every ABI.
 */
struct kspan_info {
	__u32 size;
	__u32 flags;			/* none yet */
	__u32 abi;			/* KSPAN_ABI */
	__u32 features;			/* KSPAN_FEATURE_* */
	char version[16];		/* KSPAN_VERSION */
	__u32 clock_source;		/* enum kspan_clock_source */
	__u32 clock_flags;		/* the bits above; the first three describe the */
					/* cycle counter even when it is not in use */
	char clock_name[16];		/* such as "tsc" */
	__aligned_u64 hz;
	__aligned_u64 step_cycles;	/* the least by which the clock was seen to move */
	__aligned_u64 floor_cycles;	/* what an empty scope reads (the median) */
	__u32 nr_cpus;			/* every CPU number is below this */
	__u32 ring_bytes;		/* per CPU */
	__u32 stream_pid;		/* who holds the stream, in the caller's namespace; or 0 */
	__u32 wakes;			/* changes whenever the system resumes */
	char stream_comm[KSPAN_COMM_BYTES];	/* empty if the stream is free */
	__aligned_u64 memory_bytes;	/* that sites' counters take now */
	__aligned_u64 memory_limit_bytes; /* past which a site is refused */
};

/* One instant on three clocks. */
struct kspan_anchor {
	__aligned_u64 cycles;
	__aligned_u64 monotonic_ns;	/* CLOCK_MONOTONIC */
	__aligned_u64 raw_ns;		/* CLOCK_MONOTONIC_RAW */
	__aligned_u64 error_cycles;	/* how far apart the readings may lie */
};

struct kspan_anchor_req {
	__u32 size;
	__u32 flags;			/* none yet */
	struct kspan_anchor now;	/* out */
};

/* The least that a rule lets through. Events and operators' actions pass at all but OFF. */
enum kspan_log_level {
	KSPAN_LEVEL_DEFAULT = 0,	/* INFO; in a run, the standing level if there is one */
	KSPAN_LEVEL_DEBUG = 1,
	KSPAN_LEVEL_INFO = 2,
	KSPAN_LEVEL_WARN = 3,
	KSPAN_LEVEL_ERROR = 4,
	KSPAN_LEVEL_OFF = 5,
};

/* A set of sites. An empty string matches anything; kspan_match.h has the rest. */
struct kspan_rule {
	char module[KSPAN_MODULE_BYTES];
	char label[KSPAN_NAME_BYTES];
	char file[KSPAN_NAME_BYTES];
	char function[KSPAN_NAME_BYTES];
	__u32 line;			/* 0 for any */
	__u8 max_detail;		/* KSPAN_DETAIL_ALL for any */
	__u8 log_level;			/* enum kspan_log_level */
	__u8 reserved[2];		/* zero */
};

/* kspan_rule_req.flags, for ENABLE and SELECT. They need KSPAN_FEATURE_PENDING. */
#define KSPAN_RULE_PENDING	(1U << 0)	/* scopes that have not ended are pending too */
#define KSPAN_RULE_STACKS	(1U << 1)	/* a request remembers its submitter's stack */

/*
 * ENABLE and DISABLE edit the standing rules, of which the last to match a site
 * decides. RESET clears the totals of the matching sites. SELECT adds a rule to
 * this descriptor's run, before START. Too many rules give ENOSPC. If ENABLE
 * gives ENOMEM, the rule stands and the sites left off are KSPAN_SITE_REFUSED.
 */
struct kspan_rule_req {
	__u32 size;
	__u32 flags;			/* KSPAN_RULE_* */
	struct kspan_rule rule;
};

/* kspan_start_req.flags */
#define KSPAN_START_STREAM	(1U << 0)	/* take the stream too, or fail with EBUSY */
#define KSPAN_START_STACKS	(1U << 1)	/* with the caller's stack for each span */

/*
 * Starts the descriptor's one run. Closing the descriptor ends it. The filters
 * need KSPAN_START_STREAM, apply to spans in the order given, and never touch
 * the statistics. A run has log sites only if it has the stream.
 */
struct kspan_start_req {
	__u32 size;
	__u32 flags;			/* KSPAN_START_* */
	struct kspan_anchor at;		/* out: when the run began */
	__aligned_u64 min_cycles;	/* shorter spans are filtered */
	__u32 sample;			/* each is streamed with a chance of 1 in this; 0 is 1 */
	__u32 reserved;			/* zero */
};

enum kspan_snapshot_kind {
	KSPAN_SNAPSHOT_OF_SITES = 1,	/* SITE records of all sites */
	KSPAN_SNAPSHOT_OF_TOTALS = 2,	/* those, with STATS since the last reset */
	KSPAN_SNAPSHOT_OF_RUN = 3,	/* the run's sites, with STATS since its last snapshot */
	KSPAN_SNAPSHOT_OF_FLIGHT = 4,	/* all sites, and what the flight recorder has */
};

/* kspan_snapshot_req.flags */
#define KSPAN_SNAPSHOT_STOP	(1U << 0)	/* RUN only: end the run at this cut */
#define KSPAN_SNAPSHOT_HURRY	(1U << 1)	/* W; interrupt other CPUs to finish sooner */
#define KSPAN_SNAPSHOT_LONG_BUCKETS (1U << 2)	/* use the long histogram of kspan_hist.h */
#define KSPAN_SNAPSHOT_TAGS	(1U << 3)	/* split each site's STATS by tags */
#define KSPAN_SNAPSHOT_PENDING	(1U << 4)	/* end with what has begun and not ended */

/*
 * Takes a snapshot and keeps it, until the next, for FETCH. It is a series of
 * records: each SITE, in order of id, followed by one STATS for each CPU on
 * which anything was counted. A run's snapshots never overlap and leave no gap.
 *
 * With KSPAN_SNAPSHOT_TAGS, those STATS are of the spans that had no tag. Each combination of
 * tags follows, as a TAGS and its own STATS, and the site's statistics are the sum of them all.
 *
 * KSPAN_SNAPSHOT_OF_FLIGHT has no STATS. After the sites come TAGS, and then SPAN and LOG records
 * in order of their ends. If any have been overwritten, a MARK before those says from when on none
 * has. It gives ENODATA while the parameter flight_kb is 0.
 *
 * With KSPAN_SNAPSHOT_PENDING, PENDING records come last, oldest first. They are those of the run's
 * sites, or else of all.
 */
struct kspan_snapshot_req {
	__u32 size;
	__u32 flags;			/* the bits above */
	__u32 kind;			/* enum kspan_snapshot_kind */
	__u32 reserved;			/* zero */
	__aligned_u64 bytes;		/* out: the snapshot's length */
	struct kspan_anchor at;		/* out: when it was cut */
};

struct kspan_fetch_req {
	__u32 size;
	__u32 flags;			/* none yet */
	__aligned_u64 buffer;		/* a pointer */
	__aligned_u64 offset;		/* into the snapshot */
	__aligned_u64 bytes;		/* in: room; out: copied */
};

#define KSPAN_CALIBRATE_MAX_PASSES	10000000

/* Times empty scopes inside one outer scope, then checks the clock. */
struct kspan_calibrate_req {
	__u32 size;
	__u32 flags;			/* none yet */
	__aligned_u64 passes;		/* in: how many; out: how many were counted */
	__aligned_u64 outer_cycles;	/* the outer scope, less the time given to other tasks */
	__aligned_u64 min_cycles;	/* what the empty scopes read */
	__aligned_u64 median_cycles;
	__aligned_u64 step_cycles;
	__aligned_u64 backward_steps;	/* on one CPU; should be 0 */
	__aligned_u64 skew_cycles;	/* the most by which two CPUs provably differ */
	__aligned_u64 window_cycles;	/* a skew below this could go unseen */
	__aligned_u64 cpus;		/* how many were compared */
	/* Medians of single empty scopes, each after the core's data caches were swept. */
	__aligned_u64 cold_median_cycles;	/* what it read */
	__aligned_u64 cold_cost_cycles;		/* what it added to the code around it */
};

/*
 * Records, in snapshots and from read(). Each is a multiple of 8 bytes long.
 * Skip a type that you do not know, and bytes past the fields that you know.
 *
 * read() gives the stream as bytes, so a record may continue in the next call.
 * It returns 0 once the run has stopped and all is delivered. Spans come in
 * batches by CPU, and a SITE, STACK or TAGS comes before the first record that names it.
 */
enum kspan_rec_type {
	KSPAN_REC_SITE = 1,
	KSPAN_REC_STATS = 2,
	KSPAN_REC_SPAN = 3,
	KSPAN_REC_LOST = 4,
	KSPAN_REC_MARK = 5,
	KSPAN_REC_STACK = 6,
	KSPAN_REC_LOG = 7,
	KSPAN_REC_TAGS = 8,
	KSPAN_REC_PENDING = 9,
	KSPAN_REC_PENDING_STACK = 10,	/* a struct kspan_stack_rec, with ids of that snapshot */
};

struct kspan_rec {
	__u16 type;			/* enum kspan_rec_type */
	__u16 size;			/* in bytes, with this header */
};

enum kspan_site_kind {
	KSPAN_KIND_SCOPE = 1,		/* KSPAN_SCOPE(), KSPAN_FUNC(), KSPAN_SCOPE_NAMED() */
	KSPAN_KIND_TIMER = 2,		/* KSPAN_START(), KSPAN_START_KEY() */
	KSPAN_KIND_BETWEEN = 3,		/* KSPAN_BETWEEN(), KSPAN_BETWEEN_NS() */
	KSPAN_KIND_ACCUM = 4,		/* KSPAN_ACCUM() */
	KSPAN_KIND_LOG = 5,		/* kspan_log_*(); its label is its format */
	KSPAN_KIND_PROBE = 6,		/* a function that a reader times with BPF; never ours */
	KSPAN_KIND_STAGE = 7,		/* kspan_stage() */
};

enum kspan_log_type {
	KSPAN_LOG_NONE = 0,		/* not a log site */
	KSPAN_LOG_DEBUG = 1,
	KSPAN_LOG_INFO = 2,
	KSPAN_LOG_WARN = 3,
	KSPAN_LOG_ERROR = 4,
	KSPAN_LOG_EVENT = 5,
	KSPAN_LOG_OP = 6,
	KSPAN_LOG_STATE = 7,		/* at KSPAN_LEVEL_INFO, as is the next */
	KSPAN_LOG_ALLOC = 8,
};

/* kspan_site_rec.flags */
#define KSPAN_SITE_LOADED	(1U << 0)	/* its module is in the kernel */
#define KSPAN_SITE_ON		(1U << 1)	/* it is counting, for a run or a standing rule */
#define KSPAN_SITE_ENABLED	(1U << 2)	/* the standing rules select it */
#define KSPAN_SITE_REFUSED	(1U << 3)	/* it was wanted, but there was no memory for it */
#define KSPAN_SITE_NET		(1U << 4)	/* what is nested inside its spans is measured */

struct kspan_site_rec {
	struct kspan_rec rec;
	__u32 id;			/* from 1, and never reused while kspan is loaded */
	__u32 line;
	__u16 flags;			/* KSPAN_SITE_* */
	__u8 kind;			/* enum kspan_site_kind */
	__u8 detail;
	/* Offsets, from the record's start, of strings that end in a NUL. */
	__u16 module_at;
	__u16 label_at;
	__u16 file_at;
	__u16 function_at;
	__aligned_u64 in_flight;	/* timers running at the last cut; KSPAN_KIND_TIMER only */
	__u8 log_type;			/* enum kspan_log_type */
	__u8 reserved[7];
	__aligned_u64 unlisted;		/* timers running that a full table keeps from PENDING */
	/* These are a stage's, and otherwise 0. A rule selects a stage if it selects its scope. */
	__u32 parent;			/* the id of its scope */
	__u32 scope_line;
	__u16 scope_label_at;
	__u16 reserved2;
	__u32 source_sum;		/* a checksum of a scope's file, from "kspan build"; or 0 */
};

/* A cost is in cycles, shifted left by this. */
#define KSPAN_COST_SHIFT 4

/* For a log site, count is of its lines, and only that and lost have a meaning. */
struct kspan_counts {
	__aligned_u64 count;		/* valid spans */
	__aligned_u64 sum_low;		/* their total, in 128 bits */
	__aligned_u64 sum_high;
	__aligned_u64 min;		/* meaningless while count is 0, as is max */
	__aligned_u64 max;
	__aligned_u64 invalid;
	__aligned_u64 started;		/* timers; CPU 0 also has those in flight before */
	__aligned_u64 cancelled;
	__aligned_u64 abandoned;
	__aligned_u64 lost;		/* spans that did not fit in the stream's ring */
	__aligned_u64 filtered;		/* spans that the stream's filters left out */
	__aligned_u64 laps;		/* in the valid spans; KSPAN_KIND_ACCUM only */
	__aligned_u64 missed;		/* calls that could not be timed; KSPAN_KIND_PROBE only */
	__aligned_u64 bytes;		/* the sum of the valid spans' sizes */
	__aligned_u64 table_full;	/* passes that the table of requests had no room for */
	__aligned_u64 not_found;	/* calls of kspan_find() that found no request */
	__aligned_u64 tags_lost;	/* tags that their spans could not keep */
	/* These two are in the units of KSPAN_COST_SHIFT, for a site that has KSPAN_SITE_NET. */
	__aligned_u64 nested_cost;	/* what the timing of spans inside these added to the sum */
	__aligned_u64 covered;		/* that, and the net time of the spans inside these */
};

struct kspan_bucket {
	__u32 index;			/* see kspan_hist.h */
	__u32 reserved;
	__aligned_u64 count;
};

/*
 * What one CPU counted for one site. The buckets are in order and add up to
 * count, unless the module was short of memory: percentiles are then estimates.
 */
struct kspan_stats_rec {
	struct kspan_rec rec;
	__u32 site;
	__u32 cpu;
	__u16 buckets_at;		/* offset of struct kspan_bucket[nr_buckets] */
	__u16 nr_buckets;
	struct kspan_counts counts;
};

enum kspan_context {
	KSPAN_CONTEXT_TASK = 0,
	KSPAN_CONTEXT_SOFTIRQ = 1,
	KSPAN_CONTEXT_HARDIRQ = 2,
	KSPAN_CONTEXT_NMI = 3,
};

/* Where and by whom a record was written. In an interrupt, the task is the one interrupted. */
struct kspan_writer {
	__u32 tid;			/* in the initial pid namespace */
	__u16 cpu;
	__u8 context;			/* enum kspan_context */
	__u8 reserved;
	char comm[KSPAN_COMM_BYTES];	/* padded with NULs */
};

/* kspan_span_rec.flags. A capture keeps only 16 bits, and has its own use for 13 to 15. */
#define KSPAN_SPAN_BEGIN_CPU	(1U << 0)	/* begin_cpu is known */
#define KSPAN_SPAN_VALUE	(1U << 1)	/* value was set */
#define KSPAN_SPAN_ONE_THREAD	(1U << 2)	/* the next two are known */
#define KSPAN_SPAN_SLEPT	(1U << 3)
#define KSPAN_SPAN_PREEMPTED	(1U << 4)
#define KSPAN_SPAN_CROSSED	(1U << 5)	/* a timer that was not all in one task's context */
#define KSPAN_SPAN_BYTES	(1U << 6)	/* value is a size */

struct kspan_span_rec {
	struct kspan_rec rec;
	__u32 site;
	__aligned_u64 begin;
	__aligned_u64 cycles;
	struct kspan_writer writer;	/* at the span's end */
	__u32 flags;			/* KSPAN_SPAN_* */
	__u16 begin_cpu;
	__u16 reserved;
	__aligned_u64 value;
	__aligned_u64 extent;		/* from begin to its end; more than cycles only with laps */
	__aligned_u64 laps;		/* 0 unless KSPAN_KIND_ACCUM */
	__aligned_u64 stack;		/* the id of a STACK, or 0 */
};

/* kspan_long_span_rec.flags */
#define KSPAN_LONG_SUBMITTER	(1U << 0)	/* submitter is known */

/* A SPAN of at least this size says more. A request's stack is that of its submitter. */
struct kspan_long_span_rec {
	struct kspan_span_rec span;
	__u32 tags;			/* the id of a TAGS, 0 or KSPAN_TAGS_OTHER */
	__u32 flags;			/* KSPAN_LONG_* */
	struct kspan_writer submitter;	/* at a request's start */
	__aligned_u64 nested_cost;	/* as in struct kspan_counts */
};

/* The id for spans whose combination of tags the module had no room for. */
#define KSPAN_TAGS_OTHER 0xffffffffU

/* A TAGS replaces any earlier one whose id has these same bits, so a reader's table is bounded. */
#define KSPAN_TAGS_PLACE 0x7ffffU

/*
 * One combination of tags, of one site. The same tags may come again under another id, and in
 * another order. KSPAN_TAGS_OTHER has no tags, and comes only in a snapshot, before its STATS.
 */
struct kspan_tags_rec {
	struct kspan_rec rec;
	__u32 id;
	__u16 tags_at;			/* offset of each name and then its value, with NULs */
	__u16 nr_tags;
	__u32 reserved;
};

/* A pass that has begun and not ended. The TAGS and stack that it names come first. */
struct kspan_pending_rec {
	struct kspan_rec rec;
	__u32 site;
	__aligned_u64 begin;
	struct kspan_writer submitter;
	__aligned_u64 stack;		/* the id of a PENDING_STACK, or 0 */
	__u32 tags;			/* the id of a TAGS, 0 or KSPAN_TAGS_OTHER */
	__u32 reserved;
	char key[KSPAN_TAG_BYTES];	/* a number, a pointer as %p hides it, or "" for a scope */
};

/*
 * Frames such as "my_reset+0x1c/0x90 [mydrv]", innermost first, or "?" for one
 * that has no symbol. They are right even if their module has since gone,
 * except a submitter's, which become "?" if it goes while the request is in flight.
 * One stack may come again under another id.
 */
struct kspan_stack_rec {
	struct kspan_rec rec;
	__u16 frames_at;		/* offset of strings, end to end, that each end in a NUL */
	__u16 nr_frames;
	__aligned_u64 id;		/* counts up from 1 in each stream */
};

/* kspan_log_rec.flags */
#define KSPAN_LOG_TRUNCATED	(1U << 0)

/*
 * What number and name hold depends on the site's log_type:
 *
 *	ERROR	the code, signed; its name, such as "-EIO", or ""
 *	STATE	0; "init", "running", "waiting" or "stop"
 *	ALLOC	the size; the allocator, while text is the purpose
 *	others	0; ""
 */
struct kspan_log_rec {
	struct kspan_rec rec;
	__u32 site;
	__aligned_u64 at;
	struct kspan_writer writer;
	__u32 flags;			/* KSPAN_LOG_TRUNCATED */
	__u16 text_at;			/* offsets of strings that end in a NUL */
	__u16 name_at;
	__aligned_u64 number;
};

/* A gap in one CPU's records, at the place where it lies. */
struct kspan_lost_rec {
	struct kspan_rec rec;
	__u32 cpu;
	__aligned_u64 count;
	__aligned_u64 at;		/* when the gap began */
};

/*
 * All that any CPU had finished writing by this time has been delivered. A span
 * that was held up between its end and its writing may still follow.
 */
struct kspan_mark_rec {
	struct kspan_rec rec;
	__u32 reserved;
	__aligned_u64 at;
};

#endif /* _UAPI_KSPAN_H */
