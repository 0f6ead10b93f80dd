// SPDX-License-Identifier: GPL-2.0
/*
 * Most of the kernel's lock calls are macros, which a tree does not show. So this goes by tokens.
 */
#include "build/locks.h"

#define LABEL_BYTES 60

static const char suffixes[] = "_bh _irq _irqsave _irqrestore _nested _irqsave_nested _io ";

static const struct call {
	const char *names;		/* each may have one of the suffixes */
	const char *macro;
	bool is_shared;
} calls[] = {
	{ "mutex_lock spin_lock raw_spin_lock write_lock down_write ", "LOCK" },
	{ "read_lock down_read ", "LOCK", true },
	{ "mutex_lock_interruptible mutex_lock_killable down_write_killable ", "LOCK_OR_FAIL" },
	{ "down_read_interruptible down_read_killable ", "LOCK_OR_FAIL", true },
	{ "mutex_trylock spin_trylock raw_spin_trylock write_trylock down_write_trylock ",
	  "TRY_LOCK" },
	{ "read_trylock down_read_trylock ", "TRY_LOCK", true },
	{ "mutex_unlock spin_unlock raw_spin_unlock write_unlock up_write downgrade_write ",
	  "UNLOCK" },
	{ "read_unlock up_read ", "UNLOCK", true },
};

/* The classes of guard(). */
static const char exclusive_classes[] = "mutex spinlock raw_spinlock write_lock rwsem_write ";
static const char shared_classes[] = "read_lock rwsem_read ";

static bool is_named(const struct token *token, const char *names)
{
	for (size_t len = token->len; len; len--)
		if ((len == token->len ||
		     (token->at[len] == '_' &&
		      is_among(token->at + len, token->len - len, suffixes))) &&
		    is_among(token->at, len, names))
			return true;
	return false;
}

/* The argument that begins at @first, with no blanks and no leading &. */
static const char *label_of(const struct token *first, const struct token *end)
{
	char label[LABEL_BYTES];
	size_t len = 0;
	int depth = 0;

	for (const struct token *token = first + token_is(first, "& ");
	     token < end && (depth || !token_is(token, ", ")) && len + token->len < sizeof(label);
	     token++) {
		depth += token_is(token, "( ") - token_is(token, ") ");
		memcpy(label + len, token->at, token->len);
		len += token->len;
	}
	return literal(label, len);
}

static void replace(struct file *file, const struct token *token, const char *text)
{
	list_add(&file->edits, (struct edit){ file_offset(file, token), token->len, text });
}

static const char *truth(bool value)
{
	return value ? "true" : "false";
}

/* guard(CLASS)(LOCK) and scoped_guard(CLASS, LOCK). Each needs variables with names of its own. */
static bool instrument_guard(struct file *file, const struct token *name)
{
	const bool is_scoped = token_is(name, "scoped_guard ");
	const bool is_shared = is_named(name + 2, shared_classes);
	const struct token *end = token_closer(name + (is_scoped ? 1 : 4));

	if (name->directive || !end || !token_is(name + 3, is_scoped ? ", " : ") ") ||
	    (!is_shared && !is_named(name + 2, exclusive_classes)))
		return false;
	replace(file, name, is_scoped ? "__KSPAN_SCOPED_GUARD" : "__KSPAN_GUARD");
	replace(file, name + 1, format("(__kspan_guard_%zu, %s, %s, ", file_offset(file, name),
				       truth(is_shared), label_of(name + 5 - is_scoped, end)));
	if (!is_scoped) {
		replace(file, name + 3, ",");
		replace(file, name + 4, " ");
	}
	return true;
}

bool locks_instrument(struct file *file, const struct token *name)
{
	const struct token *end;

	/* A member, or the name of a macro that is being defined. */
	if (name->kind != CXToken_Identifier || !token_is(name + 1, "( ") ||
	    token_is(name - 1, ". -> ## define "))
		return false;
	if (token_is(name, "guard scoped_guard "))
		return instrument_guard(file, name);

	for (const struct call *call = calls; call < calls + ARRAY_SIZE(calls); call++) {
		end = is_named(name, call->names) ? token_closer(name + 1) : NULL;
		if (!end)
			continue;
		replace(file, name, format("__KSPAN_%s(%s", call->macro, token_text(name)));
		replace(file, name + 1,
			format(", %s, %s, ", truth(call->is_shared), label_of(name + 2, end)));
		return strcmp(call->macro, "UNLOCK") != 0;
	}
	return false;
}
