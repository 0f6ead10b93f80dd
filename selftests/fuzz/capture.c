// SPDX-License-Identifier: GPL-2.0
/*
 * What is inside a capture's blocks, through the commands that read captures.
 *
 * The first byte chooses the command and the format, and the second how it is run. The rest is
 * pieces with "~~" between them. A piece that begins with 'T' is a timeline block,
 * and with 'E' a block of entries. Any other is one entry, tag first, and is given
 * its length. Each gets a valid block, so no checksum stands in the fuzzer's way.
 */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "core/macros.h"
#include "fuzz.h"
#include "source/capture/block.h"

#define MAX_WORDS 24

/* The first byte. */
#define IN_FORMAT_2	0x80

/* The second byte. */
#define FROM_PIPE	0x01
#define IN_WINDOW	0x02
#define SELECTED	0x04
#define AS_JSON		0x08
#define WIDTH_SHIFT	4

static const struct {
	const char *words;		/* IN is the input, and @N one like it */
	bool has_json;
} commands[] = {
	{ "report IN", true },
	{ "report IN --hist --sort p99", true },
	{ "report IN --hist --cycles --by cpu --sort mean", true },
	{ "report IN --by value --sort name", true },
	{ "report IN --by task --hist --strict", true },
	{ "report IN --by context --csv --cycles", false },
	{ "report IN --log", true },
	{ "report IN --log --cycles", true },
	{ "report IN --tree", true },
	{ "report IN --tree --csv", false },
	{ "report IN --slowest 3", true },
	{ "report IN --slowest 20 --cycles", true },
	{ "report IN --html", false },
	{ "export IN --format trace", false },
	{ "export IN --format folded", false },
	{ "export IN --format csv", false },
	{ "diff @0 IN", true },
	{ "diff IN @0 --csv", false },
	{ "diff @0 @1 @2 @3 @4 @5 --vs IN @5 @6 @7 @8 @9 --fail-above 1", true },
	{ "report IN --by dev,op,cpu --hist", true },
	{ "report IN --by bytes --where dev!=a* --where context=*q", true },
	{ "report IN --pending", true },
	{ "diff @0 IN --by dev", true },
};

static bool on_terminal;

/* The table's fitting is reached only on a terminal, and a real one would need a reader. */
int isatty(int fd)
{
	return on_terminal && fd > STDERR_FILENO;
}

static void put_piece(struct kspan_block_writer *writer, const uint8_t *piece, size_t len)
{
	uint8_t *entry, *fields;

	if (*piece == 'T' || *piece == 'E') {
		REQUIRE(!kspan_block_write(writer,
					   *piece == 'T' ? KSPAN_BLOCK_EVENTS : KSPAN_BLOCK_ENTRIES,
					   piece + 1, len - 1));
		return;
	}
	entry = malloc(len + 2 * KSPAN_WIRE_NUMBER_BYTES);
	fields = kspan_put_number(kspan_put_number(entry, *piece), len - 1);
	memcpy(fields, piece + 1, len - 1);
	REQUIRE(!kspan_block_write(writer, KSPAN_BLOCK_ENTRIES, entry, fields + len - 1 - entry));
	free(entry);
}

/* Leaves out the piece numbered @omit, to make a capture that is like the input. */
static int wrap(const uint8_t *data, size_t len, uint32_t format, bool piped, int omit)
{
	/* A new compressor for each input would take most of the time. */
	static struct kspan_block_writer writer;
	static struct kspan_block_place first;
	static size_t bytes;
	static char *file;

	if (!writer.out) {
		writer.out = open_memstream(&file, &bytes);
		REQUIRE(writer.out && !kspan_block_begin(&writer));
		first = writer.next;
	}
	writer.next = first;
	fseek(writer.out, first.offset, SEEK_SET);
	for (const uint8_t *end = data + len; data < end; omit--) {
		const uint8_t *next = memmem(data, end - data, "~~", 2);

		if (next != data && omit)
			put_piece(&writer, data, (next ? next : end) - data);
		data = next ? next + 2 : end;
	}
	fflush(writer.out);
	memcpy(file + 8, (uint32_t[]){ htole32(format), htole32(~format) }, 8);
	return (piped ? fuzz_as_pipe : fuzz_as_file)(file, writer.next.offset);
}

static void judge(int fd, bool is_json, bool is_page)
{
	struct stat file;
	char *text;

	REQUIRE(!fstat(fd, &file));
	text = calloc(1, file.st_size + 1);
	REQUIRE(pread(fd, text, file.st_size, 0) == file.st_size);
	REQUIRE(strlen(text) == (size_t)file.st_size);
	REQUIRE(is_page ? fuzz_is_utf8(text) : fuzz_is_printable(text));
	REQUIRE(!is_json || fuzz_is_json(text));
	free(text);
}

static void describe(char *line, size_t room, const uint8_t *data)
{
	size_t choice = (data[0] & ~IN_FORMAT_2) % ARRAY_SIZE(commands);
	bool is_diff = *commands[choice].words == 'd';

	snprintf(line, room, "kspan %s%s%s%s -o OUT", commands[choice].words,
		 data[1] & IN_WINDOW && !is_diff ? " --from 1us --to 1s" : "",
		 data[1] & SELECTED ? is_diff ? " --select d*:?*r*" : " d*:?*r*" : "",
		 data[1] & AS_JSON && commands[choice].has_json ? " --json" : "");
}

void fuzz_capture(const uint8_t *data, size_t len)
{
	char line[256], paths[MAX_WORDS][32], *words[MAX_WORDS] = {}, columns[8];
	int fds[MAX_WORDS], nr_fds = 0, nr_words = 0, status;
	bool is_json, is_page;
	uint32_t format;

	if (len < 2)
		return;
	format = data[0] & IN_FORMAT_2 ? 2 : 1;
	describe(line, sizeof(line), data);
	is_json = strstr(line, "--json") || strstr(line, "trace");
	is_page = strstr(line, "--html");
	for (char *rest = line, *word; (word = strsep(&rest, " ")); words[nr_words++] = word) {
		if (!strcmp(word, "OUT"))
			fds[nr_fds] = fuzz_as_file("", 0);
		else if (!strcmp(word, "IN"))
			fds[nr_fds] = wrap(data + 2, len - 2, format, data[1] & FROM_PIPE, -1);
		else if (*word == '@')
			fds[nr_fds] = wrap(data + 2, len - 2, format, false, 6 + word[1] - '0');
		else
			continue;
		word = paths[nr_fds];
		sprintf(word, "/proc/self/fd/%d", fds[nr_fds++]);
	}

	snprintf(columns, sizeof(columns), "%d", (data[1] >> WIDTH_SHIFT) * 9 - 8);
	setenv("COLUMNS", columns, 1);
	on_terminal = data[1] >> WIDTH_SHIFT;
	status = kspan_main(nr_words, words);
	on_terminal = false;

	REQUIRE(status == CLI_OK || status == CLI_FAILED || status == CLI_GATE ||
		status == CLI_INCONCLUSIVE);
	judge(fds[nr_fds - 1], is_json && status != CLI_FAILED, is_page);
	while (nr_fds)
		close(fds[--nr_fds]);
}
