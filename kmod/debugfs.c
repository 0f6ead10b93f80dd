// SPDX-License-Identifier: GPL-2.0
/* The files in /sys/kernel/debug/kspan. debugfs_text.c formats their lines. */
#include <linux/debugfs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "clock.h"
#include "debugfs_text.h"
#include "internal.h"
#include "memory.h"
#include "run.h"
#include "snapshot.h"
#include "tags.h"

#define MAX_COMMAND_BYTES 4096

static_assert(KSPAN_LINE_BYTES <= KSPAN_RENDER_BYTES);

static struct dentry *directory;

static u64 clock_hz(void)
{
	struct kspan_info info = {};

	kspan_clock_describe(&info);
	return info.hz;
}

/* For a span or a pending pass, since no record need come for this id. */
static const struct kspan_tags_rec other_tags = { .id = KSPAN_TAGS_OTHER };

/* A file that shows a snapshot, which is taken at open(). A position is an offset into that. */
struct table_kind {
	u32 kind;
	u32 flags;
	u32 types;			/* a bit for each type of record that makes a line */
};

static const struct table_kind sites_table = { KSPAN_SNAPSHOT_OF_SITES, 0, BIT(KSPAN_REC_SITE) };
static const struct table_kind stats_table = { KSPAN_SNAPSHOT_OF_TOTALS, 0, BIT(KSPAN_REC_SITE) };
static const struct table_kind tags_table = {
	KSPAN_SNAPSHOT_OF_TOTALS, KSPAN_SNAPSHOT_TAGS, BIT(KSPAN_REC_TAGS)
};

static const struct table_kind pending_table = {
	KSPAN_SNAPSHOT_OF_SITES, KSPAN_SNAPSHOT_PENDING, BIT(KSPAN_REC_PENDING)
};

static const struct table_kind flight_table = {
	KSPAN_SNAPSHOT_OF_FLIGHT, 0, BIT(KSPAN_REC_SPAN) | BIT(KSPAN_REC_LOG)
};

struct table {
	struct kspan_snapshot snapshot;
	const struct table_kind *is;
	struct xarray sites, tags, stacks;	/* records that lines name, by id */
	u64 hz;
	char line[KSPAN_LINE_BYTES];
};

static const struct kspan_rec *record_at(const struct table *table, loff_t offset)
{
	return offset < table->snapshot.bytes ? table->snapshot.records + offset : NULL;
}

/* Adds up the STATS that follow @record. Returns their site's id, or 0 if there are none. */
static u32 sum_after(const struct table *table, const struct kspan_rec *record,
		     struct kspan_counts *counts)
{
	u32 site = 0;

	for (;;) {
		record = record_at(table, (void *)record + record->size - table->snapshot.records);
		if (!record || record->type != KSPAN_REC_STATS)
			return site;
		site = ((const struct kspan_stats_rec *)record)->site;
		kspan_counts_add(counts, &((const struct kspan_stats_rec *)record)->counts);
	}
}

static void *table_start(struct seq_file *seq, loff_t *position)
{
	const struct table *table = seq->private;
	const struct kspan_rec *record;

	while ((record = record_at(table, *position)) && !(BIT(record->type) & table->is->types))
		*position += record->size;
	return (void *)record;
}

static void *table_next(struct seq_file *seq, void *record, loff_t *position)
{
	*position += ((const struct kspan_rec *)record)->size;
	return table_start(seq, position);
}

static void table_stop(struct seq_file *seq, void *site)
{
}

static const struct kspan_tags_rec *tags_in(struct table *table, u32 id)
{
	return id == KSPAN_TAGS_OTHER ? &other_tags : xa_load(&table->tags, id);
}

static u32 tags_of(const struct kspan_long_span_rec *more)
{
	return more->span.rec.size >= sizeof(*more) ? more->tags : 0;
}

static size_t format_pending(struct table *table, const struct kspan_pending_rec *pending)
{
	return kspan_text_pending(table->line, xa_load(&table->sites, pending->site),
				  tags_in(table, pending->tags),
				  xa_load(&table->stacks, pending->stack), pending,
				  table->snapshot.at.cycles, table->hz);
}

static size_t format_kept(struct table *table, const void *record)
{
	const struct kspan_span_rec *span = record;
	const struct kspan_log_rec *log = record;

	if (log->rec.type == KSPAN_REC_LOG)
		return kspan_text_log(table->line, xa_load(&table->sites, log->site), log);
	return kspan_text_span(table->line, xa_load(&table->sites, span->site),
			       tags_in(table, tags_of(record)), span, table->hz);
}

static int table_show(struct seq_file *seq, void *record)
{
	struct table *table = seq->private;
	struct kspan_counts counts = {};
	u32 site = sum_after(table, record, &counts);
	size_t len;

	if (table->is == &sites_table)
		len = kspan_text_site(table->line, record);
	else if (table->is == &stats_table)
		len = kspan_text_stats(table->line, record, NULL, &counts, table->hz);
	else if (table->is == &tags_table)
		len = kspan_text_stats(table->line, xa_load(&table->sites, site), record, &counts,
				       table->hz);
	else if (table->is == &flight_table)
		len = format_kept(table, record);
	else
		len = format_pending(table, record);
	seq_write(seq, table->line, len);
	return 0;
}

static const struct seq_operations table_ops = {
	.start = table_start,
	.next = table_next,
	.stop = table_stop,
	.show = table_show,
};

static int index_records(struct table *table)
{
	const struct kspan_rec *record;
	size_t offset;
	int err = 0;

	for (offset = 0; !err && (record = record_at(table, offset)); offset += record->size) {
		void *entry = (void *)record;

		if (record->type == KSPAN_REC_SITE)
			err = xa_insert(&table->sites, ((struct kspan_site_rec *)entry)->id, entry,
					GFP_KERNEL);
		else if (record->type == KSPAN_REC_PENDING_STACK)
			err = xa_insert(&table->stacks, ((struct kspan_stack_rec *)entry)->id,
					entry, GFP_KERNEL);
		else if (record->type == KSPAN_REC_TAGS && table->is != &tags_table)
			err = xa_insert(&table->tags, ((struct kspan_tags_rec *)entry)->id, entry,
					GFP_KERNEL);
		cond_resched();
	}
	return err;
}

static int table_release(struct inode *inode, struct file *file)
{
	struct table *table = ((struct seq_file *)file->private_data)->private;

	xa_destroy(&table->sites);
	xa_destroy(&table->tags);
	xa_destroy(&table->stacks);
	kvfree(table->snapshot.records);
	return seq_release_private(inode, file);
}

static int table_open(struct inode *inode, struct file *file)
{
	struct table *table = __seq_open_private(file, &table_ops, sizeof(*table));
	int err;

	if (!table)
		return -ENOMEM;
	xa_init(&table->sites);
	xa_init(&table->tags);
	xa_init(&table->stacks);
	table->is = inode->i_private;
	table->hz = clock_hz();
	err = kspan_snapshot_take(&table->snapshot, table->is->kind, table->is->flags, NULL);
	if (!err && table->is->types != BIT(KSPAN_REC_SITE))
		err = index_records(table);
	if (err)
		table_release(inode, file);
	return err;
}

static const struct file_operations table_fops = {
	.owner = THIS_MODULE,
	.open = table_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = table_release,
};

static int clock_show(struct seq_file *seq, void *unused)
{
	char *line = kmalloc(KSPAN_LINE_BYTES, GFP_KERNEL);
	struct kspan_info info = {};

	if (!line)
		return -ENOMEM;
	kspan_describe(&info);
	seq_write(seq, line, kspan_text_clock(line, &info));
	kfree(line);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(clock);

static int memory_show(struct seq_file *seq, void *unused)
{
	struct kspan_info info = {};

	kspan_memory_describe(&info);
	seq_printf(seq, "bytes=%llu limit_bytes=%llu\n", info.memory_bytes,
		   info.memory_limit_bytes);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(memory);

static int control_show(struct seq_file *seq, void *unused)
{
	char *line = kmalloc(KSPAN_LINE_BYTES, GFP_KERNEL);
	const struct kspan_rule_entry *entry;

	if (!line)
		return -ENOMEM;
	mutex_lock(&kspan_lock);
	list_for_each_entry(entry, &kspan_standing_rules, node)
		seq_write(seq, line, kspan_text_rule(line, entry));
	mutex_unlock(&kspan_lock);
	kfree(line);
	return 0;
}

static int control_open(struct inode *inode, struct file *file)
{
	return single_open(file, control_show, NULL);
}

static ssize_t control_write(struct file *file, const char __user *from, size_t bytes,
			     loff_t *offset)
{
	size_t len;
	char *text;
	int err;

	if (bytes > MAX_COMMAND_BYTES)
		return -E2BIG;
	text = memdup_user_nul(from, bytes);
	if (IS_ERR(text))
		return PTR_ERR(text);
	/* A command that is cut short at a NUL would select more than was meant. */
	len = strlen(text);
	err = memchr_inv(text + len, 0, bytes - len) ? -EINVAL : kspan_control_obey(text);
	kfree(text);
	return err ?: (ssize_t)bytes;
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.open = control_open,
	.read = seq_read,
	.write = control_write,
	.llseek = seq_lseek,
	.release = single_release,
};

/* "records": the spans of the enabled sites, from open() on. */
struct reader {
	struct kspan_run run;
	struct xarray sites;		/* copies of their SITE records, by id */
	struct xarray tags;		/* and of TAGS records, by their combinations' places */
	u64 hz;
};

/* For a record whose site's name or tags there was no memory to keep. */
static size_t render_nameless(char *to, const struct kspan_writer *writer)
{
	return kspan_text_lost(to, &(struct kspan_lost_rec){ .cpu = writer->cpu, .count = 1 });
}

static size_t render_span(struct reader *reader, const struct kspan_long_span_rec *more, char *to)
{
	const struct kspan_span_rec *span = &more->span;
	const struct kspan_site_rec *site = xa_load(&reader->sites, span->site);
	u32 id = tags_of(more);
	const struct kspan_tags_rec *tags = NULL;

	if (id)
		tags = id == KSPAN_TAGS_OTHER ? &other_tags :
						xa_load(&reader->tags, id & kspan_tags()->mask);
	if (!site || (id && (!tags || tags->id != id)))
		return render_nameless(to, &span->writer);
	return kspan_text_span(to, site, tags, span, reader->hz);
}

static void keep_tags(struct reader *reader, const struct kspan_tags_rec *tags)
{
	void *copy = kmemdup((const void *)tags, tags->rec.size, GFP_KERNEL);
	void *old = xa_store(&reader->tags, tags->id & kspan_tags()->mask, copy, GFP_KERNEL);

	kfree(xa_is_err(old) ? copy : old);
}

static size_t render_record(void *context, const struct kspan_rec *record, char *to)
{
	const struct kspan_log_rec *log = (const void *)record;
	struct reader *reader = context;
	struct kspan_site_rec *site;

	switch (record->type) {
	case KSPAN_REC_SITE:
		site = kmemdup((const void *)record, record->size, GFP_KERNEL);
		if (site && xa_insert(&reader->sites, site->id, site, GFP_KERNEL))
			kfree(site);
		return 0;
	case KSPAN_REC_TAGS:
		keep_tags(reader, (const void *)record);
		return 0;
	case KSPAN_REC_SPAN:
		return render_span(reader, (const void *)record, to);
	case KSPAN_REC_LOG:
		site = xa_load(&reader->sites, log->site);
		return site ? kspan_text_log(to, site, log) : render_nameless(to, &log->writer);
	case KSPAN_REC_LOST:
		return kspan_text_lost(to, (const void *)record);
	default:
		return 0;
	}
}

static int records_open(struct inode *inode, struct file *file)
{
	struct reader *reader = kzalloc(sizeof(*reader), GFP_KERNEL);
	int err;

	if (!reader)
		return -ENOMEM;
	xa_init(&reader->sites);
	xa_init(&reader->tags);
	reader->hz = clock_hz();
	kspan_run_init(&reader->run, true);
	err = kspan_run_start(&reader->run, &(struct kspan_span_filter){});
	if (err) {
		kfree(reader);
		return err;
	}
	file->private_data = reader;
	/*
	 * With the position lock, a reader that shares the file would wait uninterruptibly for one
	 * that is blocked.
	 */
	file->f_mode &= ~FMODE_ATOMIC_POS;
	return 0;
}

static ssize_t records_read(struct file *file, char __user *to, size_t bytes, loff_t *offset)
{
	struct reader *reader = file->private_data;

	return kspan_stream_read(reader->run.stream, file, to, bytes, render_record, reader);
}

static __poll_t records_poll(struct file *file, poll_table *wait)
{
	struct reader *reader = file->private_data;

	return kspan_stream_poll(reader->run.stream, file, wait);
}

static void free_copies(struct xarray *copies)
{
	unsigned long id;
	void *copy;

	xa_for_each(copies, id, copy)
		kfree(copy);
	xa_destroy(copies);
}

static int records_release(struct inode *inode, struct file *file)
{
	struct reader *reader = file->private_data;

	kspan_run_destroy(&reader->run);
	free_copies(&reader->sites);
	free_copies(&reader->tags);
	kfree(reader);
	return 0;
}

static const struct file_operations records_fops = {
	.owner = THIS_MODULE,
	.open = records_open,
	.read = records_read,
	.poll = records_poll,
	.llseek = noop_llseek,		/* head(1) seeks back in what looks like a plain file */
	.release = records_release,
};

void kspan_debugfs_init(void)
{
	directory = debugfs_create_dir("kspan", NULL);
	debugfs_create_file("sites", 0400, directory, (void *)&sites_table, &table_fops);
	debugfs_create_file("stats", 0400, directory, (void *)&stats_table, &table_fops);
	debugfs_create_file("tags", 0400, directory, (void *)&tags_table, &table_fops);
	debugfs_create_file("pending", 0400, directory, (void *)&pending_table, &table_fops);
	debugfs_create_file("flight", 0400, directory, (void *)&flight_table, &table_fops);
	debugfs_create_file("clock", 0400, directory, NULL, &clock_fops);
	debugfs_create_file("memory", 0400, directory, NULL, &memory_fops);
	debugfs_create_file("records", 0400, directory, NULL, &records_fops);
	debugfs_create_file("control", 0600, directory, NULL, &control_fops);
}

void kspan_debugfs_exit(void)
{
	debugfs_remove(directory);
}
