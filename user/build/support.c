// SPDX-License-Identifier: GPL-2.0
#include "build/support.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

const char *speaker = "kspan-instrument";

void say(const char *format, ...)
{
	char line[2 * PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	for (char *at = line; *at; at++)
		if (iscntrl((unsigned char)*at))
			*at = '?';
	fflush(stdout);
	fprintf(stderr, "%s: %s\n", speaker, line);
}

/* The blocks are chained, so that a leak checker sees them as kept. */
void *allocate(size_t bytes)
{
	static struct block {
		struct block *next;
		max_align_t bytes[];
	} *volatile blocks;
	struct block *block = calloc(1, sizeof(*block) + bytes);

	if (!block)
		die("there is not enough memory; free some, and try again");
	block->next = blocks;
	blocks = block;
	return block->bytes;
}

char *format(const char *format, ...)
{
	va_list args, again;
	size_t bytes;
	char *text;

	va_start(args, format);
	va_copy(again, args);
	bytes = vsnprintf(NULL, 0, format, args) + 1;
	text = allocate(bytes);
	vsnprintf(text, bytes, format, again);
	va_end(again);
	va_end(args);
	return text;
}

void *list_grow(void *items, size_t len, size_t *room, size_t item_bytes)
{
	void *more;

	if (len + 1 < *room)
		return items;
	*room = 2 * *room + 4;
	more = allocate(*room * item_bytes);
	return len ? memcpy(more, items, len * item_bytes) : more;
}

bool is_among(const char *word, size_t len, const char *list)
{
	for (; *list; list = strchr(list, ' ') + 1)
		if (strcspn(list, " ") == len && !memcmp(list, word, len))
			return true;
	return false;
}

static int compare_edits(const void *left, const void *right)
{
	const struct edit *a = *(struct edit *const *)left, *b = *(struct edit *const *)right;

	if (a->at != b->at)
		return a->at < b->at ? -1 : 1;
	return !!a->removed - !!b->removed ?: (a > b) - (a < b);
}

struct text text_edit(struct text text, const edits_t *edits)
{
	struct edit **sorted = allocate(edits->len * sizeof(void *));
	size_t bytes = text.len + 1, done = 0;
	char *result, *to;

	for (size_t i = 0; i < edits->len; i++) {
		sorted[i] = &edits->items[i];
		bytes += strlen(sorted[i]->added);
	}
	qsort(sorted, edits->len, sizeof(void *), compare_edits);
	result = allocate(bytes);
	to = result;
	for (size_t i = 0; i < edits->len; i++) {
		const struct edit *edit = sorted[i];

		if (edit->at < done)
			continue;
		to = stpcpy(mempcpy(to, text.bytes + done, edit->at - done), edit->added);
		for (done = edit->at; done < edit->at + edit->removed; done++)
			if (text.bytes[done] == '\n')
				*to++ = '\n';
	}
	to = mempcpy(to, text.bytes + done, text.len - done);
	return (struct text){ result, to - result };
}

struct text text_replace(struct text text, const char *old, const char *new)
{
	const char *at = text.bytes, *end = at + text.len;
	edits_t edits = { 0 };

	for (; (at = memmem(at, end - at, old, strlen(old))); at += strlen(old))
		list_add(&edits, (struct edit){ at - text.bytes, strlen(old), new });
	return text_edit(text, &edits);
}

const char *literal(const char *bytes, size_t len)
{
	char *text = allocate(4 * len + 3), *to = text;

	*to++ = '"';
	for (size_t i = 0; i < len; i++) {
		const unsigned char byte = bytes[i];

		/* A question mark could begin a trigraph. */
		to += sprintf(to,
			      byte < ' ' || byte > '~' || strchr("\"\\?", byte) ? "\\%03o" : "%c",
			      byte);
	}
	*to = '"';
	return text;
}

static struct text read_all(int fd)
{
	struct stat info;
	ssize_t got;
	char *bytes;

	if (fstat(fd, &info) || !S_ISREG(info.st_mode))
		return (struct text){ 0 };
	bytes = allocate(info.st_size + 1);
	got = pread(fd, bytes, info.st_size, 0);
	return got < 0 ? (struct text){ 0 } : (struct text){ bytes, got };
}

struct text read_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct text text = { 0 };

	if (fd >= 0) {
		text = read_all(fd);
		close(fd);
	}
	return text;
}

bool write_all(int fd, struct text text)
{
	for (ssize_t done; text.len; text = (struct text){ text.bytes + done, text.len - done }) {
		done = write(fd, text.bytes, text.len);
		if (done < 0)
			return false;
	}
	return true;
}

bool write_file(const char *path, struct text text)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	bool is_written = fd >= 0 && write_all(fd, text);

	return fd >= 0 && !close(fd) && is_written;
}

const char *directory_of(const char *path)
{
	return dirname(format("%s", path));
}

const char *real_path(const char *path)
{
	char real[PATH_MAX];

	return realpath(path, real) ? format("%s", real) : path;
}

const char *full_path(const char *path)
{
	return format("%s/%s", real_path(directory_of(path)), basename(format("%s", path)));
}

const char *make_scratch(const char *parent)
{
	const char *place = parent ?: getenv("TMPDIR") ?: "";
	char *path = format("%s/kspan-build.XXXXXX", *place ? real_path(place) : "/tmp");

	if (!mkdtemp(path))
		die("cannot make %s: %s; check TMPDIR", path, strerror(errno));
	return path;
}

static int remove_one(const char *path, const struct stat *info, int type, struct FTW *place)
{
	(void)info;
	(void)type;
	(void)place;
	remove(path);
	return 0;
}

void remove_scratch(const char *path)
{
	nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

int run_program(const char *const *argv, int fd, int as)
{
	posix_spawn_file_actions_t actions;
	int err, status;
	pid_t pid;

	fflush(stdout);
	posix_spawn_file_actions_init(&actions);
	if (fd >= 0)
		posix_spawn_file_actions_adddup2(&actions, fd, as);
	err = posix_spawnp(&pid, *argv, &actions, NULL, (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (err || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0) {
		say("cannot run %s: %s; check its name", *argv, strerror(err ?: errno));
		return 127;
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int run_and_keep(const char *const *argv, int from, struct text *output)
{
	int fd = memfd_create("output", MFD_CLOEXEC), status = run_program(argv, fd, from);

	*output = read_all(fd);
	if (!output->bytes)
		output->bytes = "";
	close(fd);
	return status;
}
