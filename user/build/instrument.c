// SPDX-License-Identifier: GPL-2.0
/* The command line of kspan-instrument, and its writing of files. */
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "build/modes.h"
#include "build/rewrite.h"

#define usage(...) (say(__VA_ARGS__), exit(STATUS_USAGE))

static const char help[] =
	"Usage: kspan-instrument [OPTION...] FILE... FUNCTION...\n"
	"       kspan-instrument --undo [OPTION...] FILE... [FUNCTION...]\n"
	"\n"
	"Time a driver's functions: put KSPAN_FUNC(); after the opening brace of each,\n"
	"and #include <kspan.h> on a spare line. No line moves. A FILE ends in .c or .h,\n"
	"or is a directory of those. A FUNCTION is a name, or a quoted glob with *, ?\n"
	"and [...]. To time a driver and change no file, use 'kspan build'.\n"
	"\n"
	"  -n, --dry-run  print the changes as a patch, and write nothing\n"
	"  -u, --undo     remove what this program added, and nothing else\n"
	"  -q, --quiet    print only what went wrong\n"
	"  -h, --help     print this\n"
	"\n"
	"The exit status is 1 if a FUNCTION matched nothing that can be timed; the others\n"
	"are still done. It is 1 too if a FILE cannot be edited, and 2 for bad usage.\n"
	"\n"
	"Examples:\n"
	"  kspan-instrument pci.c nvme_irq 'nvme_*map*'\n"
	"  kspan-instrument --dry-run . '*'\n"
	"  kspan-instrument --undo pci.c nvme_irq\n"
	"  kspan-instrument --undo *.c *.h\n";

static bool is_source(const char *path)
{
	return ends_with(path, ".c") || ends_with(path, ".h");
}

static bool is_directory(const char *path)
{
	struct stat info;

	return !stat(path, &info) && S_ISDIR(info.st_mode);
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Takes the source under a directory, but not hidden files, links or what kbuild has generated. */
static void add_directory(struct job *job, char *path)
{
	FTS *walk = fts_open((char *[]){ path, NULL }, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
			     compare_entries);
	const size_t before = job->files.len;

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		const char *name = entry->fts_path + (starts_with(entry->fts_path, "./") ? 2 : 0);

		if (entry->fts_level && *entry->fts_name == '.')
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_F && is_source(name) && !ends_with(name, ".mod.c"))
			list_add(&job->files, (struct rewrite){ format("%s", name) });
	}
	if (walk)
		fts_close(walk);
	if (job->files.len == before)
		die("there is no .c or .h file under %s; name the driver's directory", path);
}

static void take_operand(struct job *job, char *arg)
{
	/* A function may have the name of a directory, but does not come first. */
	if (is_directory(arg) && (strpbrk(arg, "./") || !(job->files.len + job->wishes.len)))
		add_directory(job, arg);
	else if (is_source(arg))
		list_add(&job->files, (struct rewrite){ arg, .is_named = true });
	else if (!*arg || strpbrk(arg, "./"))
		usage("'%s' is neither a .c or .h file, a directory nor a function; name the files, and quote globs",
		      arg);
	else
		list_add(&job->wishes, (struct wish){ arg });
}

static void read_arguments(struct job *job, char **args)
{
	for (bool has_options = true; *args; args++) {
		const char *arg = *args;

		if (!has_options || *arg != '-')
			take_operand(job, *args);
		else if (is_among(arg, strlen(arg), "-h --help "))
			exit(fputs(help, stdout) < 0 || fflush(stdout));
		else if (is_among(arg, strlen(arg), "-n --dry-run "))
			job->is_dry = true;
		else if (is_among(arg, strlen(arg), "-u --undo "))
			job->undoes = true;
		else if (is_among(arg, strlen(arg), "-q --quiet "))
			job->is_quiet = true;
		else if (!strcmp(arg, "--"))
			has_options = false;
		else
			usage("unknown option '%s'; see --help", arg);
	}
	if (!job->files.len)
		usage("no file given; name a .c or .h file or a directory, or see --help");
	if (!job->wishes.len && !job->undoes)
		usage("no function given; name some, or '*' for all");
}

/* A bad file that was named stops all. One that was only found is left out. */
static void plan(struct job *job, struct rewrite *file)
{
	const char *problem = rewrite_plan(job, file);

	if (!problem && !job->is_dry && !text_equal(file->before, file->after) &&
	    access(file->path, W_OK))
		problem = format("cannot write %s; check its permissions", file->path);
	if (!problem)
		return;
	if (file->is_named)
		die("%s", problem);
	say("%s", problem);
	job->status = STATUS_FAILED;
	file->after = file->before;
	file->report.len = 0;
}

static void print_patch(const struct rewrite *file)
{
	/* The tab ends a name that holds spaces. */
	const char *label = format("%s\t", file->path);
	const char *diff[] = {
		"diff", "-au", "--label", label, "--label", label, "--", file->path, "-", NULL
	};
	int fd = memfd_create("after", MFD_CLOEXEC);

	if (!write_all(fd, file->after) || lseek(fd, 0, SEEK_SET) ||
	    run_program(diff, fd, STDIN_FILENO) > 1)
		die("cannot make the patch for %s; check that diff is installed", file->path);
	close(fd);
}

/*
 * Replaces it by renaming, so that it is always whole. Returns false if it has changed meanwhile.
 */
static bool put_in_place(const struct rewrite *file)
{
	const char *target = real_path(file->path);
	char *staged = format("%s/.kspan-instrument.XXXXXX", directory_of(target));
	int fd = mkstemp(staged);
	struct stat info;
	struct text now;
	bool is_same;

	if (fd < 0 || stat(target, &info) || !write_all(fd, file->after) ||
	    (fchown(fd, info.st_uid, info.st_gid) && errno != EPERM) || fchmod(fd, info.st_mode) ||
	    close(fd)) {
		unlink(staged);
		die("cannot replace %s, which is unchanged; check its directory's permissions and free space",
		    file->path);
	}
	/* A file that is named twice already has the result. */
	now = read_file(target);
	is_same = now.bytes && (text_equal(now, file->before) || text_equal(now, file->after));
	if (is_same && !rename(staged, target))
		return true;
	unlink(staged);
	if (is_same)
		die("cannot replace %s, which is unchanged; check its directory's permissions",
		    file->path);
	say("%s was changed meanwhile, and is left alone; run this again", file->path);
	return false;
}

/* Linux's own drivers have a Makefile, which a new Kbuild would hide. */
static void explain_building(const char *directory)
{
	const bool has_makefile = access(format("%s/Kbuild", directory), F_OK) &&
				  !access(format("%s/Makefile", directory), F_OK);
	const char *name = has_makefile ? "Makefile" : "Kbuild";

	if (!strstr(read_file(format("%s/%s", directory, name)).bytes ?: "", "kspan.mk"))
		printf("Build with 'kspan build --none -- make', or with KSPAN=/path/to/kspan\n"
		       "and this line in the driver's top %s:\n"
		       "\tinclude $(KSPAN)/include/kspan.mk\n", name);
}

static void report_work(const struct job *job, size_t nr_changed)
{
	size_t added = 0;

	list_each(file, &job->files) {
		list_each(line, &file->report)
			puts(*line);
		added += file->report.len;
	}
	if (!job->undoes) {
		if (!added && !job->already)
			return;
		printf("Scopes added: %zu. Already there: %zu.\n", added, job->already);
		return explain_building(directory_of(job->files.items->path));
	}
	printf("Files changed: %zu.\n", nr_changed);
	list_each(file, &job->files)
		if (file->keeps_include)
			say("%s keeps its #include <kspan.h>, since scopes of your own need it",
			    file->path);
}

static void report_wishes(struct job *job)
{
	list_each(wish, &job->wishes) {
		if (wish->outcome == SKIPPED)
			say("'%s' matches only what cannot take a scope; time a caller or a callee",
			    wish->glob);
		else if (wish->outcome == UNMATCHED)
			say("no function matches '%s'; check the name, and that a file given defines it",
			    wish->glob);
		if (wish->outcome < EXPLAINED)
			job->status = STATUS_FAILED;
	}
}

int instrument_files(char **args)
{
	struct job job = { 0 };
	size_t nr_changed = 0;

	signal(SIGXFSZ, SIG_IGN);
	read_arguments(&job, args);
	list_each(file, &job.files) {
		file->before = read_file(file->path);
		if (!file->before.bytes)
			die("cannot read %s; check its name and permissions", file->path);
	}
	/* Every file is worked out before any is written. */
	list_each(file, &job.files)
		plan(&job, file);

	list_each(file, &job.files) {
		if (text_equal(file->before, file->after))
			continue;
		if (job.is_dry) {
			print_patch(file);
		} else if (put_in_place(file)) {
			nr_changed++;
		} else {
			file->report.len = 0;
			job.status = STATUS_FAILED;
		}
	}
	if (!job.is_quiet && !job.is_dry)
		report_work(&job, nr_changed);
	report_wishes(&job);
	return job.status;
}
