// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/kspan. Each open file has its own run and its own latest snapshot.
 *
 * A table describes the ioctls. serve() copies each request in by the size that the caller gives,
 * checks it, and copies the reply back, so that the handlers see only whole and valid requests.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "clock.h"
#include "internal.h"
#include "memory.h"
#include "ring.h"
#include "run.h"
#include "snapshot.h"

#define MAX_REQUEST_BYTES 4096

union request {
	struct {
		u32 size;
		u32 flags;
	};
	struct kspan_info info;
	struct kspan_anchor_req anchor;
	struct kspan_rule_req rule;
	struct kspan_start_req start;
	struct kspan_snapshot_req snapshot;
	struct kspan_fetch_req fetch;
	struct kspan_calibrate_req calibrate;
};

struct client {
	struct mutex lock;		/* serialises ioctls, for threads that share the file */
	bool writable;
	union request request;
	struct kspan_run run;
	struct kspan_snapshot snapshot;
};

void kspan_describe(struct kspan_info *info)
{
	info->abi = KSPAN_ABI;
	info->features = KSPAN_FEATURE_STREAM | KSPAN_FEATURE_LONG_BUCKETS | KSPAN_FEATURE_TAGS |
			 KSPAN_FEATURE_PENDING | KSPAN_FEATURE_FLIGHT;
	strscpy_pad(info->version, KSPAN_VERSION, sizeof(info->version));
	info->nr_cpus = nr_cpu_ids;
	kspan_calibrate_describe(info);
	kspan_clock_describe(info);
	kspan_memory_describe(info);
	kspan_stream_describe(info);
}

static int do_info(struct client *client, union request *req)
{
	req->info = (struct kspan_info){ .size = req->size };
	kspan_describe(&req->info);
	return 0;
}

static int do_anchor(struct client *client, union request *req)
{
	kspan_clock_anchor(&req->anchor.now);
	return 0;
}

static int do_enable(struct client *client, union request *req)
{
	if (req->flags & KSPAN_RULE_STACKS && !IS_ENABLED(CONFIG_STACKTRACE))
		return -EOPNOTSUPP;
	return kspan_standing_add(&req->rule.rule, true, req->flags);
}

static int do_disable(struct client *client, union request *req)
{
	return kspan_standing_add(&req->rule.rule, false, 0);
}

static int do_reset(struct client *client, union request *req)
{
	kspan_sites_reset(&req->rule.rule);
	return 0;
}

static int do_select(struct client *client, union request *req)
{
	return kspan_run_select(&client->run, &req->rule.rule, req->flags);
}

static int do_start(struct client *client, union request *req)
{
	const struct kspan_span_filter filter = {
		.min_cycles = req->start.min_cycles,
		.sample = req->start.sample,
		.stacks = req->flags & KSPAN_START_STACKS,
	};
	bool streams = req->flags & KSPAN_START_STREAM;
	int err;

	if (req->start.reserved ||
	    (!streams && (filter.min_cycles || filter.sample || filter.stacks)))
		return -EINVAL;
	if (filter.stacks && !IS_ENABLED(CONFIG_STACKTRACE))
		return -EOPNOTSUPP;
	err = kspan_run_start(&client->run, streams ? &filter : NULL);
	req->start.at = client->run.cut_at;
	return err;
}

static int do_snapshot(struct client *client, union request *req)
{
	u32 kind = req->snapshot.kind;
	int err;

	if (kind < KSPAN_SNAPSHOT_OF_SITES || kind > KSPAN_SNAPSHOT_OF_FLIGHT ||
	    req->snapshot.reserved)
		return -EINVAL;
	if (kind == KSPAN_SNAPSHOT_OF_RUN ? client->run.state == KSPAN_RUN_NEW :
					    req->flags & KSPAN_SNAPSHOT_STOP)
		return -EINVAL;
	/* Interrupting every CPU would change what others are measuring. */
	if (req->flags & KSPAN_SNAPSHOT_HURRY && !client->writable)
		return -EBADF;
	err = kspan_snapshot_take(&client->snapshot, kind, req->flags, &client->run);
	req->snapshot.bytes = client->snapshot.bytes;
	req->snapshot.at = client->snapshot.at;
	return err;
}

static int do_fetch(struct client *client, union request *req)
{
	const struct kspan_snapshot *snapshot = &client->snapshot;
	struct kspan_fetch_req *fetch = &req->fetch;

	if (fetch->offset > snapshot->bytes)
		return -EINVAL;
	fetch->bytes = min_t(u64, fetch->bytes, snapshot->bytes - fetch->offset);
	if (copy_to_user(u64_to_user_ptr(fetch->buffer), snapshot->records + fetch->offset,
			 fetch->bytes))
		return -EFAULT;
	return 0;
}

static int do_calibrate(struct client *client, union request *req)
{
	return kspan_calibrate(&req->calibrate);
}

enum {
	WRITES = BIT(0),	/* needs a descriptor that is open for writing */
	REPLIES = BIT(1),
	HAS_RULE = BIT(2),
	READS = BIT(3),		/* needs one that is open for reading */
};

struct command {
	int (*serve)(struct client *client, union request *req);
	u32 size;
	u32 least_size;		/* the request's size in the first release that had it */
	u32 traits;
	u32 known_flags;
};

#define COMMAND(name, serve, type, last, traits, flags) \
	[_IOC_NR(KSPAN_IOC_##name)] = \
		{ serve, sizeof(struct type), offsetofend(struct type, last), traits, flags }

static const struct command commands[] = {
	/* This much is the same in every ABI, so that any tool can name a mismatch. */
	COMMAND(INFO, do_info, kspan_info, version, REPLIES, 0),
	COMMAND(ANCHOR, do_anchor, kspan_anchor_req, now, REPLIES, 0),
	COMMAND(ENABLE, do_enable, kspan_rule_req, rule, WRITES | HAS_RULE,
		KSPAN_RULE_PENDING | KSPAN_RULE_STACKS),
	COMMAND(DISABLE, do_disable, kspan_rule_req, rule, WRITES | HAS_RULE, 0),
	COMMAND(RESET, do_reset, kspan_rule_req, rule, WRITES | HAS_RULE, 0),
	COMMAND(SELECT, do_select, kspan_rule_req, rule, WRITES | HAS_RULE,
		KSPAN_RULE_PENDING | KSPAN_RULE_STACKS),
	COMMAND(START, do_start, kspan_start_req, reserved, WRITES | REPLIES,
		KSPAN_START_STREAM | KSPAN_START_STACKS),
	COMMAND(SNAPSHOT, do_snapshot, kspan_snapshot_req, at, READS | REPLIES,
		KSPAN_SNAPSHOT_STOP | KSPAN_SNAPSHOT_HURRY | KSPAN_SNAPSHOT_LONG_BUCKETS |
		KSPAN_SNAPSHOT_TAGS | KSPAN_SNAPSHOT_PENDING),
	COMMAND(FETCH, do_fetch, kspan_fetch_req, bytes, READS | REPLIES, 0),
	COMMAND(CALIBRATE, do_calibrate, kspan_calibrate_req, cold_cost_cycles,
		WRITES | REPLIES, 0),
};

static int serve(struct client *client, const struct command *command, u32 __user *arg)
{
	union request *req = &client->request;
	u32 size, reply_bytes;
	int err;

	if (get_user(size, arg))
		return -EFAULT;
	if (size < command->least_size)
		return -EINVAL;
	if (size > MAX_REQUEST_BYTES)
		return -E2BIG;
	err = copy_struct_from_user(req, command->size, arg, size);
	if (err)
		return err;
	if (req->flags & ~command->known_flags ||
	    (command->traits & HAS_RULE && !kspan_rule_valid(&req->rule.rule)))
		return -EINVAL;

	/* Find a reply that cannot be written now, before a run's counts move into it. */
	reply_bytes = command->traits & REPLIES ? min(size, command->size) : 0;
	if (copy_to_user(arg, req, reply_bytes))
		return -EFAULT;
	err = command->serve(client, req);
	if (!err && copy_to_user(arg, req, reply_bytes))
		return -EFAULT;
	return err;
}

static long device_ioctl(struct file *file, unsigned int number, unsigned long arg)
{
	struct client *client = file->private_data;
	const struct command *command;
	int err;

	if (number != _IO(KSPAN_IOC_MAGIC, _IOC_NR(number)) ||
	    _IOC_NR(number) >= ARRAY_SIZE(commands))
		return -ENOTTY;
	command = &commands[array_index_nospec(_IOC_NR(number), ARRAY_SIZE(commands))];
	if ((command->traits & WRITES && !client->writable) ||
	    (command->traits & READS && !(file->f_mode & FMODE_READ)))
		return -EBADF;

	if (mutex_lock_killable(&client->lock))
		return -EINTR;
	err = serve(client, command, (u32 __user *)arg);
	mutex_unlock(&client->lock);
	return err;
}

static struct kspan_stream *stream_of(const struct file *file)
{
	struct client *client = file->private_data;

	/* Its address before its set-up. Pairs with the release in kspan_run_start(). */
	return smp_load_acquire(&client->run.stream);
}

static ssize_t device_read(struct file *file, char __user *to, size_t bytes, loff_t *offset)
{
	struct kspan_stream *stream = stream_of(file);

	return stream ? kspan_stream_read(stream, file, to, bytes, NULL, NULL) : -EINVAL;
}

static __poll_t device_poll(struct file *file, poll_table *wait)
{
	struct kspan_stream *stream = stream_of(file);

	if (stream)
		return kspan_stream_poll(stream, file, wait);
	/* epoll asks for the queue only once, and the run may yet start. */
	poll_wait(file, &kspan_ring_readers, wait);
	return EPOLLERR;
}

static int device_open(struct inode *inode, struct file *file)
{
	struct client *client = kzalloc(sizeof(*client), GFP_KERNEL);

	if (!client)
		return -ENOMEM;
	mutex_init(&client->lock);
	client->writable = file->f_mode & FMODE_WRITE;
	kspan_run_init(&client->run, false);
	file->private_data = client;
	return stream_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	kspan_run_destroy(&client->run);
	kvfree(client->snapshot.records);
	kfree(client);
	return 0;
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.read = device_read,
	.poll = device_poll,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "kspan",
	.fops = &device_fops,
	.mode = 0600,
};

int kspan_chardev_init(void)
{
	return misc_register(&device);
}

void kspan_chardev_exit(void)
{
	misc_deregister(&device);
}
