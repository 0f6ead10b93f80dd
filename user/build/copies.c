// SPDX-License-Identifier: GPL-2.0
#include "build/copies.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/source_sum.h"

static const char header[] = "#include <kspan/build.h>\n";

static bool is_own(const struct copies *copies, const char *path)
{
	const char *beside = format("%s/",
				    directory_of(full_path(copies->unit->files.items[0]->path)));
	const char *kspan = format("%s/include/kspan", getenv("KSPAN") ?: "");
	const char *real = full_path(path);

	return (starts_with(real, copies->root) || starts_with(real, beside)) &&
	       !starts_with(real, kspan);
}

static struct file *own_file(struct copies *copies, CXFile handle, const char *path,
			     struct file *includer)
{
	struct file *file;
	struct text text;

	list_each(known, &copies->unit->files)
		if ((*known)->handle == handle)
			return *known;
	text = is_own(copies, path) ? read_file(path) : (struct text){ 0 };
	/*
	 * The kernel's headers read a file of trace events several times, by a name from a macro.
	 */
	if (!text.bytes || strstr(text.bytes, "<trace/define_trace.h>"))
		return NULL;
	file = unit_add_file(copies->unit, handle, path, text);
	file->includer = includer;
	return file;
}

/* Files come in the order in which they were read. */
static void take_inclusion(CXFile handle, CXSourceLocation *stack, unsigned int depth,
			   CXClientData data)
{
	struct inclusion inclusion = { .path = take_string(clang_getFileName(handle)) };
	struct copies *copies = data;
	size_t offset;

	inclusion.from = depth ? unit_locate(copies->unit, stack[0], &inclusion.at) : NULL;
	if (inclusion.from && strchr("\"<", inclusion.from->text.bytes[inclusion.at])) {
		inclusion.file = own_file(copies, handle, inclusion.path, inclusion.from);
		list_add(&copies->inclusions, inclusion);
	}
	if (!copies->kernel_inclusion && depth && ends_with(inclusion.path, "/linux/printk.h") &&
	    unit_locate(copies->unit, stack[depth - 1], &offset))
		copies->kernel_inclusion = copies->inclusions.len;
}

void copies_find_files(struct copies *copies)
{
	clang_getInclusions(copies->unit->tree, take_inclusion, copies);
}

static const char *line_directive(const struct file *file, unsigned int line)
{
	return format("#line %u %s\n", line, literal(file->path, strlen(file->path)));
}

/*
 * kspan's header brings in the kernel's. So it follows the driver's own first use of those, and
 * with that any pr_fmt() or DEBUG that they must see. Returns false if it must come before all.
 */
static bool place_header(struct copies *copies)
{
	const struct inclusion *inclusion;
	const struct token *last;
	struct file *file;
	size_t end;

	if (!copies->kernel_inclusion)
		return false;
	inclusion = &copies->inclusions.items[copies->kernel_inclusion - 1];
	file = inclusion->from;
	last = file_token_from(file, inclusion->at);
	while (last[1].at && last[1].directive == last->directive)
		last++;
	end = file_offset(file, last) + last->len;
	file_insert(file, end,
		    format("\n%s%s", header, line_directive(file, file_line(file, end))));
	return true;
}

static void redirect(struct file *from, size_t at, const char *path)
{
	list_each(edit, &from->edits)
		if (edit->at == at)
			return;
	list_add(&from->edits, (struct edit){
		at, strcspn(from->text.bytes + at + 1, "\">") + 2, format("\"%s\"", path)
	});
}

static bool is_included_name(const struct token *token)
{
	return token->directive == token - 2 && token_is(token - 1, "include ");
}

/*
 * A copy lies elsewhere, so it must be told where its neighbours are. This goes by tokens, since
 * libclang does not tell of a file that a guard or a condition has kept it from reading.
 */
static void redirect_neighbours(struct file *file)
{
	list_each(token, &file->tokens) {
		const char *path;

		if (!is_included_name(token) || *token->at != '"')
			continue;
		path = format("%s/%.*s", directory_of(file->path), (int)token->len - 2,
			      token->at + 1);
		if (!access(path, F_OK))
			redirect(file, file_offset(file, token), full_path(path));
	}
}

bool copies_need_directory(const struct file *file)
{
	list_each(token, &file->tokens)
		if (is_included_name(token) && token->kind == CXToken_Identifier)
			return true;
	return false;
}

static void name_copy(struct copies *copies, struct file *file, const char *scratch, size_t *count)
{
	if (file->copy)
		return;
	file->copy = format("%s/%zu/%s", scratch, (*count)++, basename(file->path));
	list_each(inclusion, &copies->inclusions)
		if (inclusion->file == file)
			name_copy(copies, inclusion->from, scratch, count);
}

static void write_copy(struct file *file, const char *first)
{
	const size_t bom = kspan_bom_bytes(file->text.bytes);
	edits_t edits = { 0 };

	list_add(&edits, (struct edit){ 0, 0, format("%s%s", first, line_directive(file, 1)) });
	list_add(&edits, (struct edit){ 0, bom, "" });
	list_each(edit, &file->edits)
		list_add(&edits, *edit);
	if (mkdir(directory_of(file->copy), 0700) ||
	    !write_file(file->copy, text_edit(file->text, &edits)))
		die("cannot write %s: %s; check TMPDIR", file->copy, strerror(errno));
}

size_t copies_write(struct copies *copies, const char *scratch)
{
	bool has_edits = false, has_header;
	size_t count = 0;

	list_each(file, &copies->unit->files)
		has_edits |= !!(*file)->edits.len;
	if (!has_edits)
		return 0;

	has_header = place_header(copies);
	list_each(file, &copies->unit->files)
		if ((*file)->edits.len)
			name_copy(copies, *file, scratch, &count);
	list_each(inclusion, &copies->inclusions)
		if (inclusion->file && inclusion->file->copy)
			redirect(inclusion->from, inclusion->at, inclusion->file->copy);
	list_each(file, &copies->unit->files) {
		if (!(*file)->copy)
			continue;
		redirect_neighbours(*file);
		write_copy(*file, has_header || (*file)->includer ? "" : header);
	}
	return count;
}

void copies_mend_dependencies(const struct copies *copies, const char *path)
{
	struct text text = read_file(path);

	if (!text.bytes)
		return;
	list_each(file, &copies->unit->files) {
		const char *copy = (*file)->copy;

		if (copy) {
			copy = text_replace((struct text){ copy, strlen(copy) }, " ", "\\ ").bytes;
			text = text_replace(text, copy, (*file)->path);
		}
	}
	if (!write_file(path, text))
		die("cannot write %s: %s; check for free space", path, strerror(errno));
}
