// SPDX-License-Identifier: GPL-2.0
#include "cli/spool.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/message.h"
#include "source/capture/recorder.h"

struct spool {
	FILE *file;
	const char *place;
	struct kspan_recorder *recorder;
	cli_take_fn take;
	void *self;
	int err;
};

static const char *chosen_directory(void)
{
	const char *name = getenv("TMPDIR");

	return name && *name ? name : NULL;
}

/* Memory stands in for /tmp, but not for a directory that was asked for. */
static int open_nameless(struct spool *spool)
{
	const char *chosen = chosen_directory();
	char path[PATH_MAX];
	int fd;

	spool->place = chosen ? chosen : "/tmp";
	snprintf(path, sizeof(path), "%s/kspan-XXXXXX", spool->place);
	fd = mkstemp(path);
	if (fd >= 0) {
		unlink(path);
	} else if (!chosen) {
		spool->place = "memory";
		fd = memfd_create("kspan", MFD_CLOEXEC);
	}
	return fd < 0 ? -errno : fd;
}

static int create(struct spool *spool, const struct kspan_facts *facts)
{
	int fd = open_nameless(spool);

	if (fd < 0)
		return fd;
	spool->file = fdopen(fd, "w+");
	if (spool->file)
		return kspan_recorder_open(&spool->recorder, spool->file, facts);
	close(fd);
	return -ENOMEM;
}

static int write_error(const struct spool *spool)
{
	if (!ferror(spool->file))
		return 0;
	return errno ? -errno : -EIO;
}

static int copy(void *self, const struct kspan_event *event)
{
	struct spool *spool = self;

	if (event->type != KSPAN_EVENT_COUNTED && event->type != KSPAN_EVENT_STACK &&
	    (event->type != KSPAN_EVENT_LOST || !event->lost.is_repeated))
		spool->err = kspan_recorder_add(spool->recorder, event);
	if (!spool->err)
		spool->err = write_error(spool);
	if (spool->err)
		return 1;
	return spool->take ? spool->take(spool->self, event) : 0;
}

static int finish(struct spool *spool, const struct kspan_facts *facts)
{
	int err = kspan_recorder_cut(spool->recorder, &facts->clock, &facts->end);

	if (!err)
		err = kspan_recorder_finish(spool->recorder);
	if (!err && fflush(spool->file))
		err = -errno;
	return err ? err : write_error(spool);
}

/* A capture must be read through before it can be rewound. */
static int reopen(struct kspan_capture **capture, int fd)
{
	const struct kspan_event *events;
	uint32_t format;
	int result;

	if (lseek(fd, 0, SEEK_SET) < 0)
		return -errno;
	result = kspan_capture_open(capture, fd, &format);
	if (result)
		return result;
	do
		result = kspan_capture_read(*capture, &events);
	while (result > 0);
	return result;
}

int cli_spool_read(struct cli_input *input, cli_take_fn take,
		   int (*again)(struct cli_input *input, void *self), void *self)
{
	struct kspan_capture *piped = input->capture, *copied = NULL;
	struct spool spool = { .take = take, .self = self };
	int status = CLI_OK;

	if (kspan_capture_can_rewind(piped))
		return cli_input_read(input, take, self) ? CLI_FAILED : again(input, self);

	spool.err = create(&spool, input->facts);
	if (!spool.err)
		status = cli_input_read(input, copy, &spool);
	if (!spool.err && !status)
		spool.err = finish(&spool, input->facts);
	kspan_recorder_close(spool.recorder);
	if (!spool.err && !status)
		spool.err = reopen(&copied, fileno(spool.file));
	if (spool.err)
		status = cli_fail("cannot keep a copy of %s in %s: %s; set TMPDIR, or name a file",
				  input->name, spool.place, strerror(-spool.err));
	if (!status) {
		input->capture = copied;
		status = again(input, self);
		input->capture = piped;
	}
	kspan_capture_close(copied);
	if (spool.file)
		fclose(spool.file);
	return status;
}
