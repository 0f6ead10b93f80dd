// SPDX-License-Identifier: GPL-2.0
/*
 * The stream, which one run at a time may hold.
 *
 * The rings exist only while it is held. read() has drain.c fill a batch of records, and copies
 * that to the caller in pieces of any size. Writers wake the reader when a ring is a quarter full,
 * and a periodic tick does so for rings that fill slowly. No lock that a cut needs is held while
 * copying to user space.
 */
#include <linux/fs.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "cut.h"
#include "drain.h"
#include "memory.h"
#include "ring.h"
#include "stream.h"

/* How long a record can wait, in a ring that is filling slowly, for a sleeping reader. */
#define TICK_MS		50
#define BATCH_BYTES	SZ_32K

/* Bytes that are ready for the caller of read(). */
struct staged {
	char *next;
	size_t left;
};

struct kspan_stream {
	u64 serial;
	struct pid *pid;
	char comm[TASK_COMM_LEN];
	bool has_stacks;
	bool finished;			/* nothing more will be written */
	struct delayed_work tick;
	struct kspan_drain drain;

	/* Held across copies to user space, so nothing but read() may wait for it. */
	struct mutex read_lock;
	struct staged records;
	struct staged rendered;
	char batch[BATCH_BYTES] __aligned(8);
	char text[KSPAN_RENDER_BYTES];
};

static DEFINE_MUTEX(holder_lock);
static struct kspan_stream *holder;
static u64 last_serial;

static bool readable(struct kspan_stream *stream)
{
	return READ_ONCE(stream->rendered.left) || READ_ONCE(stream->records.left) ||
	       READ_ONCE(stream->finished) || kspan_drain_pending(&stream->drain);
}

static void tick(struct work_struct *work)
{
	struct kspan_stream *stream = container_of(work, struct kspan_stream, tick.work);

	if (readable(stream))
		wake_up_interruptible(&kspan_ring_readers);
	queue_delayed_work(kspan_workqueue, &stream->tick, msecs_to_jiffies(TICK_MS));
}

static struct kspan_stream *create(const struct kspan_span_filter *filter)
{
	struct kspan_stream *stream = kspan_zalloc_gently(sizeof(*stream));
	int err;

	if (!stream)
		return ERR_PTR(-ENOMEM);
	err = kspan_rings_open();
	if (err) {
		kvfree(stream);
		return ERR_PTR(err);
	}
	stream->serial = ++last_serial;
	stream->has_stacks = filter->stacks;
	stream->pid = get_pid(task_tgid(current));
	get_task_comm(stream->comm, current);
	kspan_drain_init(&stream->drain, stream->serial);
	mutex_init(&stream->read_lock);
	INIT_DELAYED_WORK(&stream->tick, tick);
	queue_delayed_work(kspan_workqueue, &stream->tick, msecs_to_jiffies(TICK_MS));
	kspan_filter_set(filter);
	holder = stream;
	return stream;
}

struct kspan_stream *kspan_stream_open(const struct kspan_span_filter *filter)
{
	struct kspan_stream *stream;

	mutex_lock(&holder_lock);
	stream = holder ? ERR_PTR(-EBUSY) : create(filter);
	mutex_unlock(&holder_lock);
	return stream;
}

void kspan_stream_close(struct kspan_stream *stream)
{
	cancel_delayed_work_sync(&stream->tick);

	mutex_lock(&holder_lock);
	kspan_drain_destroy(&stream->drain);
	kspan_rings_close();
	holder = NULL;
	mutex_unlock(&holder_lock);
	put_pid(stream->pid);
	kvfree(stream);
}

void kspan_stream_describe(struct kspan_info *info)
{
	info->ring_bytes = kspan_ring_bytes();
	mutex_lock(&holder_lock);
	if (holder) {
		info->stream_pid = pid_vnr(holder->pid);
		strscpy_pad(info->stream_comm, holder->comm, sizeof(info->stream_comm));
	}
	mutex_unlock(&holder_lock);
}

void kspan_stream_name_stacks(void)
{
	mutex_lock(&holder_lock);
	if (holder && holder->has_stacks) {
		/* A slot that is still being written would hide those behind it. */
		synchronize_rcu();
		kspan_drain_name_stacks(&holder->drain);
	}
	mutex_unlock(&holder_lock);
}

void kspan_stream_visit_tags(void (*visit)(u32 id))
{
	mutex_lock(&holder_lock);
	if (holder)
		kspan_drain_visit_tags(&holder->drain, visit);
	mutex_unlock(&holder_lock);
}

int kspan_stream_announce(struct kspan_stream *stream, struct kspan_site *site)
{
	int err;

	if (site->announced_to == stream->serial)
		return 0;
	err = kspan_drain_announce(&stream->drain, site);
	if (!err)
		site->announced_to = stream->serial;
	return err;
}

void kspan_stream_finish(struct kspan_stream *stream)
{
	/* The last records before the flag. Pairs with the acquire in stage(). */
	smp_store_release(&stream->finished, true);
	wake_up_interruptible(&kspan_ring_readers);
}

static void advance(struct staged *staged, size_t bytes)
{
	staged->next += bytes;
	WRITE_ONCE(staged->left, staged->left - bytes);
}

/* Returns 1 with some records staged, 0 at the stream's end, or -EAGAIN. */
static int stage(struct kspan_stream *stream)
{
	/* The flag before the rings. Pairs with the release in kspan_stream_finish(). */
	bool finished = smp_load_acquire(&stream->finished);

	if (!stream->records.left) {
		stream->records.next = stream->batch;
		WRITE_ONCE(stream->records.left,
			   kspan_drain_fill(&stream->drain, stream->batch, sizeof(stream->batch)));
	}
	if (stream->records.left)
		return 1;
	return finished ? 0 : -EAGAIN;
}

static ssize_t read_ready(struct kspan_stream *stream, char __user *to, size_t bytes,
			  kspan_render_fn *render, void *context)
{
	struct staged *out = render ? &stream->rendered : &stream->records;
	size_t done = 0;

	while (done < bytes) {
		size_t wanted = min(out->left, bytes - done), missed;
		int ready;

		missed = copy_to_user(to + done, out->next, wanted);
		advance(out, wanted - missed);
		done += wanted - missed;
		if (missed)
			return done ?: -EFAULT;
		if (done == bytes)
			break;

		cond_resched();
		ready = stage(stream);
		if (ready <= 0)
			return done ?: ready;
		if (render) {
			const struct kspan_rec *record = (void *)stream->records.next;

			out->next = stream->text;
			WRITE_ONCE(out->left, render(context, record, stream->text));
			advance(&stream->records, record->size);
		}
	}
	return done;
}

ssize_t kspan_stream_read(struct kspan_stream *stream, const struct file *file, char __user *to,
			  size_t bytes, kspan_render_fn *render, void *context)
{
	for (;;) {
		ssize_t done;

		if (mutex_lock_interruptible(&stream->read_lock))
			return -ERESTARTSYS;
		done = read_ready(stream, to, bytes, render, context);
		mutex_unlock(&stream->read_lock);

		if (done != -EAGAIN || file->f_flags & O_NONBLOCK)
			return done;
		if (signal_pending(current) ||
		    wait_event_interruptible(kspan_ring_readers, readable(stream)))
			return -ERESTARTSYS;
	}
}

__poll_t kspan_stream_poll(struct kspan_stream *stream, struct file *file, poll_table *wait)
{
	poll_wait(file, &kspan_ring_readers, wait);
	return readable(stream) ? EPOLLIN | EPOLLRDNORM : 0;
}
