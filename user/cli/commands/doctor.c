// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "analysis/doctor.h"
#include "cli/command.h"
#include "cli/connect.h"
#include "cli/message.h"
#include "cli/output.h"
#include "render/doctor.h"
#include "source/bpf.h"

#define MODULE_DIR		"/sys/module/kspan"
#define CLOCKSOURCE_FILE	"/sys/devices/system/clocksource/clocksource0/current_clocksource"

/* Long enough that anchors good to a microsecond give the frequency to 10 ppm. */
#define BASELINE_NS		200000000

/* The info, and the strings that they point to. */
struct survey {
	struct kspan_survey info;
	struct utsname system;
	char clocksource[64];
	char module_version[64];
	char open_failure[KSPAN_FINDING_BYTES * 2];
};

/* Gives @text, which is empty if the file cannot be read. */
static const char *first_line(const char *path, char *text, int room)
{
	FILE *file = fopen(path, "re");

	if (!file || !fgets(text, room, file))
		text[0] = '\0';
	if (file)
		fclose(file);
	text[strcspn(text, "\n")] = '\0';
	return text;
}

static void measure(struct kspan_survey *info, const struct kspan_device *device)
{
	struct timespec baseline = { .tv_nsec = BASELINE_NS };

	/* Sleep between the anchors, so that a counter which slows or stops in idle shows it. */
	info->anchor_err = kspan_device_anchor(device, &info->first);
	if (!info->anchor_err) {
		nanosleep(&baseline, NULL);
		info->anchor_err = kspan_device_anchor(device, &info->last);
	}
	if (!info->open_err)
		info->calibration_err = kspan_device_calibrate(device, KSPAN_DIAGNOSIS_PASSES,
							       &info->calibration);
}

static void survey_device(struct survey *survey)
{
	struct kspan_survey *info = &survey->info;
	struct kspan_device device;

	info->device = cli_device_path();
	info->open_failure = survey->open_failure;
	info->open_err = cli_device_open(&device, true);
	info->opened = !info->open_err;
	if (info->open_err)
		cli_device_explain(survey->open_failure, sizeof(survey->open_failure), &device,
				   info->open_err);
	if (info->open_err == -EACCES)
		info->opened = !cli_device_open(&device, false);
	if (!info->opened)
		return;

	info->info = device.info;
	measure(info, &device);
	kspan_device_close(&device);
}

/* Call this after survey_device(), which may load the module. */
static void survey_system(struct survey *survey)
{
	struct kspan_survey *info = &survey->info;

	uname(&survey->system);
	info->architecture = survey->system.machine;
	info->kernel = survey->system.release;
	info->word_bits = sizeof(long) * CHAR_BIT;
	info->bpf = kspan_bpf_survey();
	info->clocksource = first_line(CLOCKSOURCE_FILE, survey->clocksource,
				       sizeof(survey->clocksource));

	info->module_loaded = info->opened || !access(MODULE_DIR, F_OK);
	if (info->opened)
		info->module_version = info->info.version;
	else
		info->module_version = first_line(MODULE_DIR "/version", survey->module_version,
						  sizeof(survey->module_version));
}

static int run_doctor(const struct cli_options *options)
{
	struct kspan_diagnosis diagnosis;
	struct survey survey = { 0 };
	struct cli_output output;
	int status = cli_output_open(&output, options);

	if (status)
		return status;

	survey_device(&survey);
	survey_system(&survey);
	kspan_diagnose(&diagnosis, &survey.info);

	if (options->format == KSPAN_FORMAT_JSON)
		kspan_doctor_json(output.file, &diagnosis, &survey.info);
	else
		kspan_doctor_text(output.file, output.width, &diagnosis);

	/* A report of problems is a whole result, so it replaces an older report. */
	status = cli_output_close(&output, CLI_OK);
	return kspan_diagnosis_count(&diagnosis, KSPAN_GRADE_PROBLEM) ? CLI_FAILED : status;
}

const struct cli_command cli_doctor = {
	.name = "doctor",
	.run = run_doctor,
	.options = CLI_WRITING "json ",
	.summary = "Check the set-up and the clock, and measure kspan's own cost",
	.about = "Each problem comes with its remedy.\n",
	.examples = "  kspan doctor\n"
		    "  kspan doctor --json\n",
};
