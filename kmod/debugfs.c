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

#define MAX_COMMAND_BYTES 4096

static_assert(KSPAN_LINE_BYTES <= KSPAN_RENDER_BYTES);

static struct dentry *directory;

static u64 clock_hz(void)
{
	struct kspan_info info = {};

	kspan_clock_describe(&info);
	return info.hz;
}

/* "sites" and "stats": a snapshot taken at open(). A position is an offset into it. */
struct table {
	struct kspan_snapshot snapshot;
	u32 kind;
	u64 hz;
	char line[KSPAN_LINE_BYTES];
};

/* Adds up the STATS that follow the SITE at @offset, and returns where the next SITE is. */
static size_t sum_site(const struct table *table, size_t offset, struct kspan_counts *counts)
{
	const struct kspan_stats_rec *stats = table->snapshot.records + offset;

	for (;;) {
		offset += stats->rec.size;
		stats = table->snapshot.records + offset;
		if (offset == table->snapshot.bytes || stats->rec.type != KSPAN_REC_STATS)
			return offset;
		kspan_counts_add(counts, &stats->counts);
	}
}

static void *table_start(struct seq_file *seq, loff_t *position)
{
	const struct table *table = seq->private;

	return *position < table->snapshot.bytes ? table->snapshot.records + *position : NULL;
}

static void *table_next(struct seq_file *seq, void *site, loff_t *position)
{
	struct kspan_counts unused = {};

	*position = sum_site(seq->private, *position, &unused);
	return table_start(seq, position);
}

static void table_stop(struct seq_file *seq, void *site)
{
}

static int table_show(struct seq_file *seq, void *site)
{
	struct table *table = seq->private;
	struct kspan_counts counts = {};

	sum_site(table, site - table->snapshot.records, &counts);
	seq_write(seq, table->line, table->kind == KSPAN_SNAPSHOT_OF_SITES ?
		  kspan_text_site(table->line, site) :
		  kspan_text_stats(table->line, site, &counts, table->hz));
	return 0;
}

static const struct seq_operations table_ops = {
	.start = table_start,
	.next = table_next,
	.stop = table_stop,
	.show = table_show,
};

static int table_open(struct inode *inode, struct file *file)
{
	struct table *table = __seq_open_private(file, &table_ops, sizeof(*table));
	int err;

	if (!table)
		return -ENOMEM;
	table->kind = (unsigned long)inode->i_private;
	table->hz = clock_hz();
	err = kspan_snapshot_take(&table->snapshot, table->kind, 0, NULL);
	if (err)
		seq_release_private(inode, file);
	return err;
}

static int table_release(struct inode *inode, struct file *file)
{
	struct table *table = ((struct seq_file *)file->private_data)->private;

	kvfree(table->snapshot.records);
	return seq_release_private(inode, file);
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
	u64 hz;
};

/* For a record whose site's name there was no memory to keep. */
static size_t render_nameless(char *to, const struct kspan_writer *writer)
{
	return kspan_text_lost(to, &(struct kspan_lost_rec){ .cpu = writer->cpu, .count = 1 });
}

static size_t render_record(void *context, const struct kspan_rec *record, char *to)
{
	const struct kspan_span_rec *span = (const void *)record;
	const struct kspan_log_rec *log = (const void *)record;
	struct reader *reader = context;
	struct kspan_site_rec *site;

	switch (record->type) {
	case KSPAN_REC_SITE:
		site = kmemdup((const void *)record, record->size, GFP_KERNEL);
		if (site && xa_insert(&reader->sites, site->id, site, GFP_KERNEL))
			kfree(site);
		return 0;
	case KSPAN_REC_SPAN:
		site = xa_load(&reader->sites, span->site);
		return site ? kspan_text_span(to, site, span, reader->hz) :
			      render_nameless(to, &span->writer);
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

static int records_release(struct inode *inode, struct file *file)
{
	struct reader *reader = file->private_data;
	unsigned long id;
	void *site;

	kspan_run_destroy(&reader->run);
	xa_for_each(&reader->sites, id, site)
		kfree(site);
	xa_destroy(&reader->sites);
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
	debugfs_create_file("sites", 0400, directory, (void *)KSPAN_SNAPSHOT_OF_SITES, &table_fops);
	debugfs_create_file("stats", 0400, directory, (void *)KSPAN_SNAPSHOT_OF_TOTALS,
			    &table_fops);
	debugfs_create_file("clock", 0400, directory, NULL, &clock_fops);
	debugfs_create_file("memory", 0400, directory, NULL, &memory_fops);
	debugfs_create_file("records", 0400, directory, NULL, &records_fops);
	debugfs_create_file("control", 0600, directory, NULL, &control_fops);
}

void kspan_debugfs_exit(void)
{
	debugfs_remove(directory);
}
