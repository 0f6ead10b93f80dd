// SPDX-License-Identifier: GPL-2.0
/* Replaces the file of -o without ever destroying its old contents. output.h describes how. */
#include "cli/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "core/macros.h"
#include "source/capture/block.h"

/* The file to remove if a signal ends this process. A child inherits both, so it is told apart. */
static const char *volatile unfinished;
static pid_t owner;

static void remove_unfinished(int number)
{
	if (unfinished && getpid() == owner)
		unlink(unfinished);
	signal(number, SIG_DFL);
	raise(number);
}

static void remove_on_signal(const char *path)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };

	unfinished = path;
	owner = getpid();
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (signal(numbers[i], remove_unfinished) == SIG_IGN)
			signal(numbers[i], SIG_IGN);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_an_input(const struct cli_options *options, const struct stat *file)
{
	for (size_t i = 0; i < options->files.len; i++) {
		const char *path = options->files.items[i];
		struct stat input;

		if (!(strcmp(path, "-") ? stat(path, &input) : fstat(STDIN_FILENO, &input)) &&
		    is_same_file(&input, file))
			return true;
	}
	return false;
}

static bool is_a_capture(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool found = fd >= 0 && kspan_block_has_magic(fd);

	if (fd >= 0)
		close(fd);
	return found;
}

static int check_contents(const struct cli_options *options, const char *path,
			  const struct stat *file)
{
	if (!options || !S_ISREG(file->st_mode) || !file->st_size)
		return CLI_OK;
	if (is_an_input(options, file))
		return cli_usage("the output names the capture itself; name another file with -o");
	if (options->force)
		return CLI_OK;
	if (is_a_capture(path))
		return cli_fail("'%s' exists and is a capture; name another file, or replace it with --force",
				path);
	return CLI_OK;
}

/* Returns a descriptor that we were started with and that writes to @file, or -1. */
static int find_inherited(const struct stat *file)
{
	DIR *fds = opendir("/dev/fd");
	struct dirent *entry;
	int found = -1;

	while (fds && found < 0 && (entry = readdir(fds))) {
		int fd = (int)strtol(entry->d_name, NULL, 10);
		struct stat open_file;

		if (!fstat(fd, &open_file) && is_same_file(&open_file, file) &&
		    (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
			found = fd;
	}
	if (fds)
		closedir(fds);
	return found;
}

/* Makes an empty file named PATH.KIND-XXXXXX. Returns its descriptor, or -1 with errno set. */
static int create_beside(const char *path, const char *kind, char **name)
{
	const int most_of_a_name = 200;
	const char *base = strrchr(path, '/') + 1;
	int fd;

	if (asprintf(name, "%.*s%.*s.%s-XXXXXX", (int)(base - path), path, most_of_a_name, base,
		     kind) < 0) {
		*name = NULL;
		return -1;
	}
	fd = mkostemp(*name, O_CLOEXEC);
	if (fd < 0) {
		free(*name);
		*name = NULL;
	}
	return fd;
}

static int write_beside(struct cli_destination *to, const struct stat *old)
{
	close(to->fd);
	to->fd = create_beside(to->path, "new", &to->beside);
	if (to->fd < 0)
		return cli_fail("cannot replace '%s', as no file can be made beside it: %s; name another file with -o",
				to->name, strerror(errno));
	/* Only root can give a file away. Its group's rights must not go to some other group. */
	if (fchown(to->fd, old->st_uid, old->st_gid) && fchown(to->fd, -1, old->st_gid))
		fchmod(to->fd, old->st_mode & 0707);
	else
		fchmod(to->fd, old->st_mode & 0777);
	return CLI_OK;
}

static int refuse_name(const struct cli_destination *to)
{
	return cli_fail("cannot write '%s': %s; name another file with -o", to->name,
			strerror(errno));
}

static int open_name(struct cli_destination *to, const struct cli_options *options)
{
	struct stat file;
	int inherited;

	to->created = stat(to->name, &file) != 0;
	if (!to->created) {
		int status = check_contents(options, to->name, &file);

		if (status)
			return status;
		inherited = find_inherited(&file);
		if (inherited >= 0) {
			to->fd = fcntl(inherited, F_DUPFD_CLOEXEC, 0);
			return to->fd < 0 ? refuse_name(to) : CLI_OK;
		}
		if (cli_options_has(options, "output/record ") && !options->force &&
		    S_ISREG(file.st_mode) && file.st_size)
			return cli_fail("'%s' exists; name another file, or replace it with --force",
					to->name);
	}

	to->fd = open(to->name, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
	if (to->fd < 0 || fstat(to->fd, &file))
		return refuse_name(to);
	if (!S_ISREG(file.st_mode))
		return CLI_OK;
	to->path = realpath(to->name, NULL);
	if (!to->path)
		return refuse_name(to);
	if (file.st_size && write_beside(to, &file))
		return CLI_FAILED;
	if (to->beside || to->created)
		remove_on_signal(to->beside ? to->beside : to->path);
	return CLI_OK;
}

int cli_destination_open(struct cli_destination *to, const struct cli_options *options)
{
	struct stat file;
	int status;

	*to = (struct cli_destination){ .fd = STDOUT_FILENO };
	if (!options || !options->output || !strcmp(options->output, "-"))
		return fstat(to->fd, &file) ? CLI_OK :
					      check_contents(options, "/dev/stdout", &file);

	*to = (struct cli_destination){ .name = options->output, .fd = -1 };
	status = open_name(to, options);
	if (!status)
		return CLI_OK;
	if (to->fd >= 0)
		close(to->fd);
	free(to->path);
	return status;
}

/* Exchanges the two files by way of a third name, so each has some name at every moment. */
static int swap(struct cli_destination *to)
{
	char *aside;
	int fd = create_beside(to->path, to->swapped ? "new" : "old", &aside), err = 0;

	if (fd < 0)
		return -errno;
	close(fd);
	if (rename(to->path, aside)) {
		err = -errno;
		unlink(aside);
	} else if (rename(to->beside, to->path)) {
		err = -errno;
		rename(aside, to->path);
	}
	if (err) {
		free(aside);
		return err;
	}
	free(to->beside);
	to->beside = aside;
	to->swapped = !to->swapped;
	return 0;
}

int cli_destination_publish(struct cli_destination *to)
{
	int err;

	unfinished = NULL;
	err = to->beside ? swap(to) : 0;
	if (err)
		return cli_fail("cannot replace '%s': %s; name another file with -o", to->name,
				strerror(-err));
	return CLI_OK;
}

void cli_destination_sync_name(const struct cli_destination *to)
{
	char *copy = to->path ? strdup(to->path) : NULL;
	int fd = copy ? open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
	free(copy);
}

static int replace_old(struct cli_destination *to)
{
	if (to->swapped)
		unlink(to->beside);
	else if (rename(to->beside, to->path))
		return cli_fail("cannot replace '%s': %s; the results are in '%s'", to->name,
				strerror(errno), to->beside);
	return CLI_OK;
}

static int keep_old(struct cli_destination *to, enum cli_outcome outcome)
{
	int err = to->swapped ? swap(to) : 0;

	if (err)
		return cli_fail("cannot put the old '%s' back: %s; it is now '%s'", to->name,
				strerror(-err), to->beside);
	if (outcome == CLI_OUTCOME_NOTHING)
		unlink(to->beside);
	else
		cli_note("'%s' is left as it was; the new results are in '%s'", to->name,
			 to->beside);
	return CLI_OK;
}

int cli_destination_settle(struct cli_destination *to, enum cli_outcome outcome)
{
	int status = CLI_OK;

	unfinished = NULL;
	if (to->beside)
		status = outcome == CLI_OUTCOME_WHOLE ? replace_old(to) : keep_old(to, outcome);
	else if (to->path && outcome == CLI_OUTCOME_NOTHING)
		(void)!(to->created ? unlink(to->path) : truncate(to->path, 0));
	free(to->beside);
	free(to->path);
	return status;
}
