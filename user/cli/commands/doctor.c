// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/connect.h"
#include "cli/message.h"
#include "cli/output.h"
#include "core/diagnosis.h"
#include "render/doctor.h"
#include "source/bpf.h"

#define MODULE_DIR		"/sys/module/kspan"
#define CLOCKSOURCE_FILE	"/sys/devices/system/clocksource/clocksource0/current_clocksource"

/* Long enough that anchors good to a microsecond give the frequency to 10 ppm. */
#define BASELINE_NS		200000000

/* The facts, and the strings that they point to. */
struct survey {
	struct kspan_survey facts;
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

static void measure(struct kspan_survey *facts, const struct kspan_device *device)
{
	struct timespec baseline = { .tv_nsec = BASELINE_NS };

	/* Asleep, so that a counter which slows or stops in idle shows it. */
	facts->anchor_err = kspan_device_anchor(device, &facts->first);
	if (!facts->anchor_err) {
		nanosleep(&baseline, NULL);
		facts->anchor_err = kspan_device_anchor(device, &facts->last);
	}
	if (!facts->open_err)
		facts->calibration_err = kspan_device_calibrate(device, KSPAN_DIAGNOSIS_PASSES,
								&facts->calibration);
}

static void survey_device(struct survey *survey)
{
	struct kspan_survey *facts = &survey->facts;
	struct kspan_device device;

	facts->device = cli_device_path();
	facts->open_failure = survey->open_failure;
	facts->open_err = cli_device_open(&device, true);
	facts->opened = !facts->open_err;
	if (facts->open_err)
		cli_device_explain(survey->open_failure, sizeof(survey->open_failure), &device,
				   facts->open_err);
	if (facts->open_err == -EACCES)
		facts->opened = !cli_device_open(&device, false);
	if (!facts->opened)
		return;

	facts->info = device.info;
	measure(facts, &device);
	kspan_device_close(&device);
}

/* After survey_device(), which may load the module. */
static void survey_system(struct survey *survey)
{
	struct kspan_survey *facts = &survey->facts;

	uname(&survey->system);
	facts->architecture = survey->system.machine;
	facts->kernel = survey->system.release;
	facts->word_bits = sizeof(long) * CHAR_BIT;
	facts->bpf = kspan_bpf_survey();
	facts->clocksource = first_line(CLOCKSOURCE_FILE, survey->clocksource,
					sizeof(survey->clocksource));

	facts->module_loaded = facts->opened || !access(MODULE_DIR, F_OK);
	if (facts->opened)
		facts->module_version = facts->info.version;
	else
		facts->module_version = first_line(MODULE_DIR "/version", survey->module_version,
						   sizeof(survey->module_version));
}

int cli_doctor(const struct cli_options *options)
{
	struct kspan_diagnosis diagnosis;
	struct survey survey = { 0 };
	struct cli_output output;
	int status = cli_output_open(&output, options);

	if (status)
		return status;

	survey_device(&survey);
	survey_system(&survey);
	kspan_diagnose(&diagnosis, &survey.facts);

	if (options->format == KSPAN_FORMAT_JSON)
		kspan_doctor_json(output.file, &diagnosis, &survey.facts);
	else
		kspan_doctor_text(output.file, output.width, &diagnosis);

	/* A report of problems is a whole result, so it replaces an older report. */
	status = cli_output_close(&output, CLI_OK);
	return kspan_diagnosis_count(&diagnosis, KSPAN_GRADE_PROBLEM) ? CLI_FAILED : status;
}
