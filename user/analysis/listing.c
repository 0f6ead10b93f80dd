// SPDX-License-Identifier: GPL-2.0
#include "analysis/listing.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "core/macros.h"
#include "core/source_sum.h"

/* How far from the scope and its last stage to look for the function's head and its end. */
#define MOST_CONTEXT 40

static bool is_stage_of(const struct kspan_entry *entry, uint32_t id)
{
	return kspan_site_is_stage(entry->site) && entry->site->parent == id;
}

bool kspan_summary_has_stages(const struct kspan_summary *summary, uint32_t id)
{
	for (size_t i = 0; i < summary->nr_entries; i++)
		if (is_stage_of(summary->entries[i], id))
			return true;
	return false;
}

static int add_line(struct kspan_listing *listing, struct kspan_listed line)
{
	struct kspan_listed *lines = kspan_array_grow(listing->lines, listing->nr_lines,
						      &listing->lines_room, sizeof(*lines));

	if (!lines)
		return -ENOMEM;
	listing->lines = lines;
	lines[listing->nr_lines++] = line;
	return 0;
}

static int compare_lines(const void *left, const void *right)
{
	const struct kspan_listed *a = left, *b = right;

	if (a->line != b->line)
		return a->line < b->line ? -1 : 1;
	return kspan_site_compare_place(a->stage->site, b->stage->site);
}

/* An earlier build of the module leaves its sites behind, and those are of other source. */
static int list_stages(struct kspan_listing *listing, const struct kspan_summary *summary)
{
	const struct kspan_site_info *scope = listing->scope->site;
	int err = 0;

	for (size_t i = 0; i < summary->nr_entries && !err; i++) {
		const struct kspan_entry *entry = summary->entries[i];

		if (is_stage_of(entry, scope->id) &&
		    (entry->stats.count ||
		     !((entry->site->flags ^ scope->flags) & KSPAN_SITE_LOADED)))
			err = add_line(listing, (struct kspan_listed){
				entry->site->label, entry, entry->site->line
			});
	}
	if (listing->nr_lines)
		qsort(listing->lines, listing->nr_lines, sizeof(*listing->lines), compare_lines);
	return err;
}

static char *read_source(const char *path)
{
	char *text = NULL;
	struct stat info;
	size_t room = 0;
	FILE *file;

	if (stat(path, &info) || !S_ISREG(info.st_mode) || !info.st_size ||
	    (uint64_t)info.st_size > KSPAN_SOURCE_BYTES)
		return NULL;
	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (getdelim(&text, &room, '\0', file) < 0) {
		free(text);
		text = NULL;
	}
	fclose(file);
	return text;
}

/* Cuts @text into lines, which count from 1. Returns NULL if memory runs out. */
static const char **split_lines(char *text, uint32_t *count)
{
	const char **lines;
	size_t most = 2;

	for (const char *at = text; *at; at++)
		most += *at == '\n';
	lines = calloc(most, sizeof(*lines));
	*count = 0;
	for (text += kspan_bom_bytes(text); lines && text && *text;) {
		char *line = strsep(&text, "\n");

		line[strcspn(line, "\r")] = '\0';
		lines[++*count] = line;
	}
	return lines;
}

/* Stages that were written by hand come with no checksum, but each must still be on its line. */
static bool has_the_stages(const struct kspan_listing *listing, const char **lines, uint32_t count)
{
	const struct kspan_site_info *scope = listing->scope->site;

	for (size_t i = 0; i < listing->nr_lines; i++) {
		const struct kspan_listed *stage = &listing->lines[i];

		if (!stage->line || stage->line > count ||
		    (!scope->source_sum && !strstr(lines[stage->line], stage->text) &&
		     !strstr(lines[stage->line], "kspan_stage")))
			return false;
	}
	return scope->line && scope->line <= count;
}

static uint32_t find_head(const char **lines, uint32_t scope)
{
	uint32_t brace = scope, head;

	while (brace > 1 && scope - brace < MOST_CONTEXT && *lines[brace] != '{' &&
	       strchr(" \t#", *lines[brace]))
		brace--;
	head = brace - (brace > 1 && *lines[brace] == '{');
	while (head > 1 && brace - head < MOST_CONTEXT && *lines[head] &&
	       strchr(" \t", *lines[head]))
		head--;
	return head;
}

/* Replaces the list of stages by all the lines of their function. */
static int list_function(struct kspan_listing *listing, const char **lines, uint32_t count)
{
	struct kspan_listed *stages = listing->lines, *next = stages;
	const struct kspan_listed *end = stages + listing->nr_lines;
	uint32_t first = find_head(lines, listing->scope->site->line), last = end[-1].line;
	int err = 0;

	while (last < count && last - end[-1].line < MOST_CONTEXT && *lines[last] != '}')
		last++;
	listing->lines = NULL;
	listing->nr_lines = 0;
	listing->lines_room = 0;
	for (uint32_t line = first < next->line ? first : next->line; line <= last && !err;) {
		const struct kspan_entry *stage = next < end && next->line == line ? next++->stage :
										     NULL;

		err = add_line(listing, (struct kspan_listed){ lines[line], stage, line });
		line += next == end || next->line != line;
	}
	free(stages);
	return err;
}

static int try_file(struct kspan_listing *listing, const char *path)
{
	const uint32_t sum = listing->scope->site->source_sum;
	char *text = read_source(path);
	const char **lines;
	uint32_t count;
	bool is_same;
	int err = 0;

	if (!text)
		return 0;
	is_same = !sum || sum == kspan_source_sum(text);
	lines = split_lines(text, &count);
	listing->state = KSPAN_SOURCE_CHANGED;
	if (lines && is_same && has_the_stages(listing, lines, count)) {
		listing->state = KSPAN_SOURCE_FOUND;
		listing->source = text;
		err = list_function(listing, lines, count);
	} else {
		err = lines ? 0 : -ENOMEM;
		free(text);
	}
	free(lines);
	return err;
}

int kspan_listing_make(struct kspan_listing *listing, const struct kspan_summary *summary,
		       const char *root)
{
	const char *file = listing->scope->site->file;
	int err = list_stages(listing, summary);
	char path[PATH_MAX];

	listing->state = KSPAN_SOURCE_MISSING;
	if (!root)
		return err;
	/* @root may be any directory on the way to the file. */
	for (const char *rest = file; *rest && listing->nr_lines && !listing->source && !err;
	     rest = strchrnul(rest + 1, '/')) {
		snprintf(path, sizeof(path), "%s/%s", root, rest);
		err = try_file(listing, path);
	}
	if (!err && listing->nr_lines && !listing->source && *file == '/')
		err = try_file(listing, file);
	return err;
}

void kspan_listing_clear(struct kspan_listing *listing)
{
	free(listing->lines);
	free(listing->source);
	*listing = (struct kspan_listing){ 0 };
}
