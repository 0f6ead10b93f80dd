// SPDX-License-Identifier: GPL-2.0
#include "build/plan.h"

#include "build/lines.h"
#include "build/locks.h"
#include "core/source_sum.h"

/* As in the kernel's license_is_gpl_compatible(). */
static const char *const gpl_licences[] = {
	"GPL",		"GPL v2",	"GPL and additional rights",
	"Dual BSD/GPL", "Dual MIT/GPL", "Dual MPL/GPL",
};

/*
 * Between these and their ends, the CPU lets the kernel reach user memory, and nothing may be
 * called.
 */
static const char user_access[] =
	"user_access_begin user_read_access_begin user_write_access_begin masked_user_access_begin "
	"scoped_user_read_access scoped_user_write_access scoped_user_rw_access stac "
	"unsafe_get_user unsafe_put_user unsafe_copy_to_user unsafe_copy_from_user ";

const char *plan_name(const struct plan *plan, const char *path)
{
	const char *real = full_path(path);

	return starts_with(real, plan->root) ? real + strlen(plan->root) : path;
}

static const char *place_of(const struct plan *plan, const struct file *file, size_t offset)
{
	return format("%s:%u", plan_name(plan, file->path), file_line(file, offset));
}

/* libclang shows these attributes only in a declaration that it prints. */
static const char *forbidding_attribute(CXCursor declaration)
{
	CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
	const char *text;

	clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
	text = take_string(clang_getCursorPrettyPrinted(declaration, policy));
	clang_PrintingPolicy_dispose(policy);
	if (strstr(text, "((naked))"))
		return "it is naked, and so has no stack frame";
	if (strstr(text, "\".noinstr.") || strstr(text, "\".cpuidle.") || strstr(text, "\".entry."))
		return "it is noinstr, and so may call nothing that is instrumented";
	return NULL;
}

/* A prototype may have the attribute that the definition lacks. */
static void find_forbidden(struct unit *unit, const cursors_t *declarations)
{
	list_each(declaration, declarations) {
		CXCursor definition;
		size_t offset;

		if (declaration->kind != CXCursor_FunctionDecl ||
		    !clang_Cursor_hasAttrs(*declaration))
			continue;
		definition = clang_getCursorDefinition(*declaration);
		if (!unit_locate(unit, clang_getCursorLocation(definition), &offset))
			continue;
		list_each(function, &unit->functions) {
			if (function->obstacle || !clang_equalCursors(function->cursor, definition))
				continue;
			function->obstacle = forbidding_attribute(*declaration);
			function->spares_callees = function->obstacle;
		}
	}
}

static void find_obstacle(struct function *function)
{
	const struct file *file = function->file;

	/* A tracer or a clock may call it, and a scope would then call itself. */
	if (file_find(file, function->head, function->brace, "notrace ")) {
		function->obstacle = "it is notrace";
		function->spares_callees = true;
	} else if (file->text.bytes[function->brace] != '{') {
		function->obstacle = "a macro has its body";
	} else if (token_is(file_token_from(file, function->brace + 1), "__label__ ")) {
		function->obstacle = "nothing may come before its __label__";
	} else if (file_find(file, function->brace, function->end, user_access)) {
		function->obstacle = "it opens user memory, and may call nothing meanwhile";
		function->spares_callees = true;
	} else if (clang_Cursor_isFunctionInlined(function->cursor) &&
		   clang_Cursor_getStorageClass(function->cursor) == CX_SC_Extern) {
		function->obstacle = "it is extern inline, and so can have no static data";
	}
}

static enum CXChildVisitResult find_licence(CXCursor cursor, CXCursor parent, CXClientData licence)
{
	static const char key[] = "\"license=";
	const char *text;

	(void)parent;
	if (cursor.kind != CXCursor_StringLiteral)
		return CXChildVisit_Recurse;
	text = take_string(clang_getCursorSpelling(cursor));
	if (starts_with(text, key))
		*(const char **)licence =
			format("%.*s", (int)(strlen(text) - sizeof(key)), text + strlen(key));
	return CXChildVisit_Break;
}

/* Returns a MODULE_LICENSE() of this file that is not the GPL, or NULL. */
static const char *other_licence(const cursors_t *declarations)
{
	list_each(declaration, declarations) {
		const char *licence = NULL;

		if (declaration->kind == CXCursor_VarDecl &&
		    starts_with(take_string(clang_getCursorSpelling(*declaration)), "__UNIQUE_ID_"))
			clang_visitChildren(*declaration, find_licence, &licence);
		for (size_t i = 0; licence && i < ARRAY_SIZE(gpl_licences); i++)
			if (!strcmp(licence, gpl_licences[i]))
				licence = NULL;
		if (licence)
			return licence;
	}
	return NULL;
}

static bool is_chosen(struct plan *plan, const struct function *function, const char *path)
{
	const bool by_name = choices_have(&plan->choices, CHOICE_FUNCTION);
	const bool by_file = choices_have(&plan->choices, CHOICE_FILE);
	const bool has_name = choices_match(&plan->choices, CHOICE_FUNCTION, function->name, path);
	const bool has_file = choices_match(&plan->choices, CHOICE_FILE, function->name, path);

	if (by_name || by_file)
		return by_name == has_name && by_file == has_file;
	return !choices_have(&plan->choices, CHOICE_NONE) && ends_with(path, ".c");
}

static void time_function(struct plan *plan, const struct unit *unit,
			  const struct function *function, bool wants_lines)
{
	struct file *file = function->file;
	const struct token *own = file_find(file, function->brace, function->end, "KSPAN_FUNC ");
	const char *place = place_of(plan, file, function->brace);
	const char *obstacle = function->obstacle  ?:
				       wants_lines ? lines_obstacle(unit, function) :
						     NULL;

	/* module_init() and module_param() make functions too, of which nobody wants to hear. */
	if (file->text.bytes[function->brace] != '{' && starts_with(function->name, "__"))
		return;
	if (obstacle)
		notes_add(&plan->notes, NOTE_LEFT, obstacle,
			  format("%s%s (%s)", function->obstacle ? "" : "the lines of ",
				 function->name, place), NULL);
	if (function->obstacle)
		return;
	notes_add(&plan->notes, NOTE_FUNCTION, place, function->name, NULL);
	if (!wants_lines || obstacle) {
		if (!own)
			file_insert(file, function->brace + 1, " KSPAN_FUNC();");
		return;
	}

	file_insert(file, function->brace + 1,
		    format(" __KSPAN_LINES(%#x);", kspan_source_sum(file->text.bytes)));
	if (own)
		list_add(&file->edits,
			 (struct edit){ file_offset(file, own), own->len, "__KSPAN_NO_FUNC" });
	notes_add(&plan->notes, NOTE_LINES, format("%s:%s", plan->module, function->name), place,
		  format("%zu", lines_instrument(unit, function)));
}

static void time_lock(struct plan *plan, struct file *file, const struct token *token)
{
	if (locks_instrument(file, token))
		notes_add(&plan->notes, NOTE_LOCK, place_of(plan, file, file_offset(file, token)),
			  NULL, NULL);
}

/* A lock may be released anywhere, so this is for every function, whether it is timed or not. */
static void time_locks(struct plan *plan, const struct function *function)
{
	struct file *file = function->file;

	for (const struct token *token = file_token_from(file, function->brace);
	     token->at && file_offset(file, token) < function->end; token++)
		if (!token->directive)
			time_lock(plan, file, token);
}

/* Where a macro is used is not known, so none is changed if some code must have no timers. */
static void time_locks_in_macros(struct plan *plan, const struct unit *unit)
{
	list_each(function, &unit->functions)
		if (function->spares_callees)
			return;
	list_each(file, &unit->files) {
		if (choices_match(&plan->choices, CHOICE_EXCLUDE, "", full_path((*file)->path)))
			continue;
		list_each(token, &(*file)->tokens)
			if (token->directive && token_is(token->directive + 1, "define "))
				time_lock(plan, *file, token);
	}
}

static void plan_function(struct plan *plan, const struct unit *unit,
			  const struct function *function)
{
	const char *path = full_path(function->file->path);
	const bool wants_lines = choices_match(&plan->choices, CHOICE_LINES, function->name, path);
	const bool is_wanted = is_chosen(plan, function, path) || wants_lines;

	if (choices_match(&plan->choices, CHOICE_EXCLUDE, function->name, path))
		return;
	if (is_wanted)
		time_function(plan, unit, function, wants_lines);
	if (choices_have(&plan->choices, CHOICE_LOCKS) && !function->obstacle)
		time_locks(plan, function);
}

void plan_edits(struct plan *plan, struct unit *unit)
{
	const cursors_t declarations = children_of(clang_getTranslationUnitCursor(unit->tree));
	const char *licence = other_licence(&declarations);

	if (licence)
		return notes_add(&plan->notes, NOTE_LICENCE, plan->module, licence, NULL);
	list_each(file, &unit->files)
		file_tokenize(*file, unit->tree);
	unit_find_functions(unit);
	find_forbidden(unit, &declarations);
	list_each(function, &unit->functions)
		if (!function->obstacle)
			find_obstacle(function);
	functions_spare_callees(&unit->functions);

	list_each(function, &unit->functions) {
		bool is_repeat = false;

		/* A file may be included twice. */
		for (const struct function *earlier = unit->functions.items; earlier < function;
		     earlier++)
			is_repeat |= earlier->file == function->file &&
				     earlier->brace == function->brace && !earlier->obstacle;
		if (!is_repeat)
			plan_function(plan, unit, function);
	}
	if (choices_have(&plan->choices, CHOICE_LOCKS))
		time_locks_in_macros(plan, unit);
	list_each(choice, &plan->choices)
		if (choice->has_matched)
			notes_add(&plan->notes, NOTE_MATCHED,
				  format("%td", choice - plan->choices.items), NULL, NULL);
}
