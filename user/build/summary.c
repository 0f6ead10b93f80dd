// SPDX-License-Identifier: GPL-2.0
/* The last words of "kspan build", from the notes of the objects that kspan-build.mk has listed. */
#include <unistd.h>

#include "build/notes.h"

#define NAMES_SHOWN 6

struct note {
	const char *line;
	enum note_kind kind;
	const char *fields[3];
};

typedef LIST(struct note) notes_t;

static words_t lines_of(const char *path)
{
	char *rest = (char *)read_file(path).bytes;
	words_t lines = { 0 };

	while (rest && *rest)
		list_add(&lines, strsep(&rest, "\n"));
	return lines;
}

/* Of a list that make has written. */
static words_t words_of(const char *path)
{
	char *rest = (char *)read_file(path).bytes;
	words_t words = { 0 };

	while (rest && *(rest += strspn(rest, " \n")))
		list_add(&words, strsep(&rest, " \n"));
	return words;
}

static void read_notes(notes_t *notes, const char *object, const char *run, const char *choices)
{
	words_t lines = lines_of(notes_path(object, run));

	if (!lines.len && !access(object, F_OK))
		lines = lines_of(notes_path(object, NULL));
	if (!lines.len || strcmp(lines.items[0], format("%c\t%s", NOTE_CHOICES, choices)) != 0)
		return;
	list_each(line, &lines) {
		struct note note = { *line, **line };
		char *rest = format("%s", *line);

		strsep(&rest, "\t");
		for (size_t i = 0; i < ARRAY_SIZE(note.fields); i++)
			note.fields[i] = strsep(&rest, "\t") ?: "";
		list_add(notes, note);
	}
}

static int compare_notes(const void *a, const void *b)
{
	return strverscmp(((const struct note *)a)->line, ((const struct note *)b)->line);
}

/* Sorted, and each once, though a header's functions are in the notes of many objects. */
static notes_t notes_of(const notes_t *all, enum note_kind kind)
{
	notes_t notes = { 0 };

	list_each(note, all)
		if (note->kind == kind && (!notes.len || compare_notes(note, note - 1)))
			list_add(&notes, *note);
	return notes;
}

static const char *counted(size_t count, const char *noun)
{
	return format("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static const char *joined(const struct note *notes, size_t len, size_t field)
{
	const char *text = "";

	for (size_t i = 0; i < len && i < NAMES_SHOWN; i++)
		text = format("%s%s%s", text, i ? ", " : "", notes[i].fields[field]);
	return len > NAMES_SHOWN ? format("%s and %zu more", text, len - NAMES_SHOWN) : text;
}

static void say_timed(const notes_t *all, const choices_t *choices)
{
	const notes_t modules = notes_of(all, NOTE_MODULE), lined = notes_of(all, NOTE_LINES);
	const char *lines = "", *locks = "";
	size_t nr_lines = 0;

	list_each(note, &lined)
		nr_lines += strtoul(note->fields[2], NULL, 10);
	if (choices_have(choices, CHOICE_LINES))
		lines = format(", %s in %zu of them", counted(nr_lines, "line"), lined.len);
	if (choices_have(choices, CHOICE_LOCKS))
		locks = format(", and locks in %s", counted(notes_of(all, NOTE_LOCK).len, "place"));
	say("timed %s%s%s, in %s", counted(notes_of(all, NOTE_FUNCTION).len, "function"), lines,
	    locks, joined(modules.items, modules.len, 0));
}

static void say_left(const notes_t *all)
{
	const notes_t left = notes_of(all, NOTE_LEFT);

	for (size_t first = 0, end; first < left.len; first = end) {
		const char *why = left.items[first].fields[0];

		for (end = first; end < left.len && !strcmp(left.items[end].fields[0], why);)
			end++;
		say("left alone, since %s: %s", why, joined(left.items + first, end - first, 1));
	}
}

/* Returns whether there was any. */
static bool say_licences(const notes_t *all)
{
	const notes_t licences = notes_of(all, NOTE_LICENCE);

	list_each(note, &licences)
		say("%s has the licence \"%s\", and the kernel lets only modules under the GPL use kspan's symbols; build it plainly and use 'kspan stat --probe %s:FUNCTION', or change MODULE_LICENSE() if that is yours to do",
		    note->fields[0], note->fields[1], note->fields[0]);
	return licences.len;
}

static bool say_unmatched(const notes_t *all, const choices_t *choices)
{
	const notes_t matched = notes_of(all, NOTE_MATCHED);
	bool has_any = false;

	list_each(choice, choices) {
		bool has_matched = !*choice->glob;

		list_each(note, &matched)
			has_matched |= strtol(note->fields[0], NULL, 10) == choice - choices->items;
		if (!has_matched)
			say("%s '%s' matches no function that this build compiles; check the name",
			    choice_option(choice), choice->glob);
		has_any |= !has_matched;
	}
	return has_any;
}

static const char *loading(const char *path, const char *name)
{
	const char *here = format("%s/", real_path("."));

	if (access(path, F_OK))
		return format("modprobe %s", name);
	path = real_path(path);
	return format("insmod %s", starts_with(path, here) ? path + strlen(here) : path);
}

/* Returns "" if the build has not listed it. */
static const char *path_of_module(const char *name, const char *run)
{
	const words_t listed = words_of(format("%s/modules", run));

	list_each(path, &listed) {
		char *own = format("%s", basename(*path));

		for (char *at = own; (at = strpbrk(at, "-,"));)
			*at = '_';
		if (!strcmp(own, format("%s.ko", name)))
			return *path;
	}
	return "";
}

/* From its .modinfo, with a comma at each end, and its names spelled as the kernel does. */
static const char *dependencies_of(const char *path)
{
	static const char key[] = "\0depends=";
	const struct text module = read_file(path);
	const char *found = module.bytes ? memmem(module.bytes, module.len, key, sizeof(key) - 1) :
					   NULL;
	char *names = format(",%s,", found ? found + sizeof(key) - 1 : "");

	for (char *at = names; (at = strchr(at, '-'));)
		*at = '_';
	return names;
}

/* A module comes after those that it needs, since insmod does not load them. */
static void say_loading(const notes_t *modules, size_t nth, const char *run, bool *is_said)
{
	const char *name = modules->items[nth].fields[0], *path = path_of_module(name, run);
	const char *needed = dependencies_of(path);

	is_said[nth] = true;
	for (size_t i = 0; i < modules->len && i < NAMES_SHOWN; i++)
		if (!is_said[i] && strstr(needed, format(",%s,", modules->items[i].fields[0])))
			say_loading(modules, i, run, is_said);
	fprintf(stderr, "  %s\n", loading(path, name));
}

static void say_next(const notes_t *all, const char *run)
{
	const notes_t modules = notes_of(all, NOTE_MODULE), lined = notes_of(all, NOTE_LINES);
	const char *module = modules.len == 1 ? format(" %s", modules.items->fields[0]) : "";
	bool is_said[NAMES_SHOWN] = { 0 };

	say("next, as root on the kernel that this is built for:");
	fprintf(stderr, "  %s\n", loading(format("%s/kmod/kspan.ko", getenv("KSPAN")), "kspan"));
	for (size_t i = 0; i < modules.len && i < NAMES_SHOWN; i++)
		if (!is_said[i])
			say_loading(&modules, i, run, is_said);
	if (lined.len)
		fprintf(stderr, "  kspan annotate%s -d 10s\n",
			lined.len == 1 ? format(" %s", lined.items->fields[0]) : module);
	else
		fprintf(stderr, "  kspan stat%s --sort self -d 10s\n", module);
	if (notes_of(all, NOTE_LOCK).len)
		fprintf(stderr, "  kspan stat '*:wait *' '*:hold *' --by holder -d 10s\n");
}

int notes_summarize(const char *run, const choices_t *choices, bool has_failed)
{
	const words_t listed = words_of(format("%s/objects", run));
	const char *encoded = choices_encode(choices);
	notes_t all = { 0 };
	bool is_unmet;

	list_each(object, &listed)
		read_notes(&all, *object, run, encoded);
	if (all.len)
		qsort(all.items, all.len, sizeof(*all.items), compare_notes);
	if (say_licences(&all) || has_failed)
		return has_failed ? STATUS_COMMAND_FAILED : STATUS_FAILED;
	if (!all.len) {
		say("that command built no kernel module that kspan could see; give the one that builds the driver as a module, and put any sudo before kspan");
		return STATUS_FAILED;
	}
	say_timed(&all, choices);
	say_left(&all);
	is_unmet = say_unmatched(&all, choices) ||
		   (notes_of(&all, NOTE_LEFT).len && !notes_of(&all, NOTE_FUNCTION).len &&
		    !notes_of(&all, NOTE_LOCK).len);
	if (!is_unmet)
		say_next(&all, run);
	return is_unmet ? STATUS_FAILED : 0;
}
