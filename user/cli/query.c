// SPDX-License-Identifier: GPL-2.0
/* Reads --by and --where, and says when they name a tag that no span had. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <uapi/kspan_match.h>

#include "cli/message.h"
#include "cli/options.h"

#define NAMES_SHOWN 8

/* In the order of enum kspan_group_by, from KSPAN_BY_CPU. No tag can have one of these names. */
static const char own_keys[] = "cpu value context task bytes ";

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

/* Copies @len bytes less the blanks around them. Returns false unless they could name a tag. */
static bool copy_name(char name[KSPAN_TAG_BYTES], const char *text, size_t len)
{
	for (; len && isblank((unsigned char)*text); len--)
		text++;
	while (len && isblank((unsigned char)text[len - 1]))
		len--;
	snprintf(name, KSPAN_TAG_BYTES, "%.*s", (int)len, text);
	return len && len < KSPAN_TAG_BYTES && !strpbrk(name, " =,");
}

static int add_key(struct cli_options *options, const char *name, const char *text)
{
	struct kspan_query *query = &options->query;
	int own = cli_find_word(own_keys, name);

	if (own > 0 && strchr(text, ','))
		return cli_usage("--by %s goes alone, since it is made from spans; narrow it with --where",
				 name);
	if (own >= 0) {
		query->adds_cpu = !own;
		options->by = KSPAN_BY_CPU + own;
		return CLI_OK;
	}
	for (size_t i = 0; i < query->nr_names; i++)
		if (!strcmp(query->names[i], name))
			return CLI_OK;
	if (query->nr_names == KSPAN_MAX_TAGS)
		return cli_usage("--by has more tags than the %d that a span can; name fewer",
				 KSPAN_MAX_TAGS);
	memcpy(query->names[query->nr_names++], name, KSPAN_TAG_BYTES);
	return CLI_OK;
}

int cli_parse_by(struct cli_options *options, const struct cli_option *option, const char *text)
{
	const char *hint = strchr(text, '=') ? ", and choose values with --where" : "";

	for (const char *next = text; *next;) {
		size_t len = strcspn(next, ",");
		char name[KSPAN_TAG_BYTES];

		if (!copy_name(name, next, len))
			return cli_usage("bad --by '%.300s'; give cpu, value, context, task, bytes, or names of tags with commas between%s",
					 text, hint);
		if (add_key(options, name, text))
			return CLI_USAGE;
		next = skip_blanks(next + len + !!next[len]);
	}
	if (options->query.nr_names)
		options->by = KSPAN_BY_TAGS;
	if (kspan_group_by_needs_spans(options->by) && strchr(option->key, '/'))
		return cli_usage("--by %s needs the spans, since the kernel counts only by tags and CPU; use 'kspan stat --by %s'",
				 text, text);
	return CLI_OK;
}

static int check_glob(const struct kspan_condition *condition, const char *text)
{
	const char *glob = condition->glob;
	bool is_possible = condition->subject != KSPAN_SUBJECT_CONTEXT;

	for (size_t i = 0; glob[i]; i++)
		if (glob[i] == '\\' && !glob[++i])
			return cli_usage("--where '%s' ends in a lone \\; write \\\\ to match one",
					 text);
	if (condition->subject == KSPAN_SUBJECT_CPU &&
	    (!*glob || glob[strspn(glob, "0123456789*?")]))
		return cli_usage("bad --where '%s'; give one CPU's number, and repeat --where for more",
				 text);
	for (unsigned int context = 0; context <= KSPAN_CONTEXT_NMI; context++)
		is_possible |= kspan_glob_match(glob, kspan_context_name(context));
	if (!is_possible)
		return cli_usage("bad --where '%s'; a context is task, softirq, hardirq or nmi",
				 text);
	return CLI_OK;
}

int cli_parse_where(struct cli_options *options, const struct cli_option *option, const char *text)
{
	struct kspan_query *query = &options->query;
	struct kspan_condition condition = { 0 };
	const char *sign = strchr(text, '='), *glob;
	int own;

	(void)option;
	if (query->nr_conditions == KSPAN_MAX_CONDITIONS)
		return cli_usage("--where is given more than %d times; join some with *",
				 KSPAN_MAX_CONDITIONS);
	condition.excludes = sign && sign > text && sign[-1] == '!';
	if (!sign || !copy_name(condition.name, text, sign - text - condition.excludes))
		return cli_usage("bad --where '%.300s'; write NAME=GLOB or NAME!=GLOB, as in dev=vdb",
				 text);

	/* People write == too, and blanks on both sides of the sign if on one. */
	glob = sign + 1 + (sign[1] == '=');
	if (isblank((unsigned char)sign[-1 - condition.excludes]))
		glob = skip_blanks(glob);
	if (strlen(glob) >= sizeof(condition.glob))
		return cli_usage("--where is longer than %d bytes; shorten it with *",
				 KSPAN_NAME_BYTES - 1);
	memcpy(condition.glob, glob, strlen(glob));

	own = cli_find_word("cpu context task value bytes ", condition.name);
	if (own >= KSPAN_SUBJECT_TASK)
		return cli_usage("--where takes a tag, task, context or cpu; for the %s, use --by %s",
				 condition.name, condition.name);
	condition.subject = KSPAN_SUBJECT_CPU + own;
	for (char *at = condition.name; own >= 0 && *at; at++)
		*at = (char)tolower((unsigned char)*at);
	query->conditions[query->nr_conditions++] = condition;
	return check_glob(&condition, text);
}

bool cli_query_needs_spans(const struct cli_options *options)
{
	return kspan_group_by_needs_spans(options->by) || kspan_query_needs_spans(&options->query);
}

/* Looks for a tag's name, or for a value of that tag, and gathers a few of those that there are. */
struct search {
	const char *name;
	const char *glob;		/* or NULL to look for the name */
	bool is_found;
	const char *seen[NAMES_SHOWN + 1];
	size_t nr_seen;
};

static void look_at(const struct kspan_tag *tag, void *self)
{
	struct search *search = self;
	const char *text = search->glob ? tag->value : tag->name;

	if (search->glob ? strcmp(tag->name, search->name) != 0 :
			   cli_find_word(own_keys, text) >= 0)
		return;
	search->is_found |= search->glob ? kspan_glob_match(search->glob, text) :
					   !strcmp(text, search->name);
	for (size_t i = 0; i < search->nr_seen; i++)
		if (!strcmp(search->seen[i], text))
			return;
	if (search->nr_seen <= NAMES_SHOWN)
		search->seen[search->nr_seen++] = text;
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Returns whether it had to warn. */
static bool warn_unless_seen(const char *name, const char *glob)
{
	char list[(NAMES_SHOWN + 1) * (KSPAN_TAG_BYTES + 4)] = "", *at = list;
	struct search search = { .name = name, .glob = glob };

	kspan_tags_visit(look_at, &search);
	if (search.is_found)
		return false;
	qsort(search.seen, search.nr_seen, sizeof(*search.seen), compare_texts);
	for (size_t i = 0; i < search.nr_seen; i++)
		at = stpcpy(stpcpy(at, i ? ", " : ""), i < NAMES_SHOWN ? search.seen[i] : "...");
	if (glob)
		cli_warn("no span had %s=%s; give one of its values, which were: %s",
			 name, glob, list);
	else if (*list)
		cli_warn("no span had a tag '%s'; name one of: %s", name, list);
	else
		cli_warn("no span had a tag '%s', or any other; a driver sets one with kspan_tag_text(), and --by also takes cpu, value, context, task or bytes",
			 name);
	return true;
}

void cli_query_warn(const struct cli_options *options)
{
	const struct kspan_query *query = &options->query;

	for (size_t i = 0; i < query->nr_names; i++)
		warn_unless_seen(query->names[i], NULL);
	for (size_t i = 0; i < query->nr_conditions; i++) {
		const struct kspan_condition *condition = &query->conditions[i];

		if (condition->subject == KSPAN_SUBJECT_TAG &&
		    !warn_unless_seen(condition->name, NULL) && !condition->excludes)
			warn_unless_seen(condition->name, condition->glob);
	}
}
