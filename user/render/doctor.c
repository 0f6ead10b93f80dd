// SPDX-License-Identifier: GPL-2.0
#include "render/doctor.h"

#include "render/json.h"
#include "render/wrap.h"

static void print_row(const struct kspan_view *view, const char *grade, const char *name,
		      const char *text)
{
	char lead[32];

	snprintf(lead, sizeof(lead), "%-7s  %-9s  ", grade, name);
	kspan_wrap_beside(view, lead, text);
}

static void print_totals(const struct kspan_view *view, const struct kspan_diagnosis *diagnosis)
{
	unsigned int problems = kspan_diagnosis_count(diagnosis, KSPAN_GRADE_PROBLEM);
	unsigned int warnings = kspan_diagnosis_count(diagnosis, KSPAN_GRADE_WARNING);
	char unchecked[32 * KSPAN_NR_CHECKS] = "";
	int len = 0;

	for (int check = 0; check < KSPAN_NR_CHECKS; check++)
		if (diagnosis->findings[check].grade == KSPAN_GRADE_UNCHECKED)
			len += snprintf(unchecked + len, sizeof(unchecked) - len, "%s%s",
					len ? ", " : "; not checked: ", kspan_check_name(check));
	kspan_wrap(view, "%u problem%s, %u warning%s%s", problems, kspan_plural(problems),
		   warnings, kspan_plural(warnings), unchecked);
}

void kspan_doctor_text(FILE *out, unsigned int width, const struct kspan_diagnosis *diagnosis)
{
	const struct kspan_view view = { .out = out, .width = width };

	for (int check = 0; check < KSPAN_NR_CHECKS; check++) {
		const struct kspan_finding *finding = &diagnosis->findings[check];

		if (finding->grade == KSPAN_GRADE_UNCHECKED)
			continue;
		print_row(&view, kspan_grade_name(finding->grade), kspan_check_name(check),
			  finding->text);
		if (*finding->remedy)
			print_row(&view, "", "  remedy:", finding->remedy);
	}
	fputc('\n', out);
	print_totals(&view, diagnosis);
}

static void write_text(struct kspan_json *json, const char *key, const char *text)
{
	kspan_json_string(json, key, *text ? text : NULL);
}

static void write_ps(struct kspan_json *json, const char *key, int64_t ps)
{
	if (ps < 0)
		kspan_json_null(json, key);
	else
		kspan_json_s64(json, key, ps);
}

static void write_setup(struct kspan_json *json, const struct kspan_survey *info)
{
	kspan_json_begin_object(json, "system");
	write_text(json, "architecture", info->architecture);
	kspan_json_u64(json, "word_bits", info->word_bits);
	write_text(json, "kernel", info->kernel);
	write_text(json, "clocksource", info->clocksource);
	kspan_json_end_object(json);

	kspan_json_begin_object(json, "module");
	kspan_json_bool(json, "loaded", info->module_loaded);
	write_text(json, "version", info->module_version);
	kspan_json_string(json, "tool_version", KSPAN_VERSION);
	kspan_json_string(json, "device", info->device);
	kspan_json_bool(json, "usable", !info->open_err);
	kspan_json_end_object(json);
}

static void write_clock(struct kspan_json *json, const struct kspan_diagnosis *diagnosis)
{
	const struct kspan_clock *clock = &diagnosis->clock;

	if (!clock->hz) {
		kspan_json_null(json, "clock");
		return;
	}
	kspan_json_begin_object(json, "clock");
	kspan_json_string(json, "source", kspan_clock_source_name(clock));
	kspan_json_string(json, "name", clock->name);
	kspan_json_u64(json, "hz", clock->hz);
	if (diagnosis->measured_hz)
		kspan_json_u64(json, "measured_hz", diagnosis->measured_hz);
	else
		kspan_json_null(json, "measured_hz");
	write_ps(json, "cycle_ps", kspan_clock_to_ps(clock, 1));
	kspan_json_end_object(json);
}

static void write_calibration(struct kspan_json *json, const struct kspan_diagnosis *diagnosis,
			      const struct kspan_calibrate_req *seen)
{
	if (!diagnosis->calibrated) {
		kspan_json_null(json, "calibration");
		return;
	}
	kspan_json_begin_object(json, "calibration");
	write_ps(json, "step_ps", diagnosis->step_ps);
	kspan_json_u64(json, "backward_steps", seen->backward_steps);
	kspan_json_u64(json, "cpus", seen->cpus);
	write_ps(json, "skew_ps", seen->cpus > 1 ? diagnosis->skew_ps : -1);
	write_ps(json, "skew_window_ps", seen->cpus > 1 ? diagnosis->window_ps : -1);
	kspan_json_u64(json, "empty_scopes", seen->passes);
	write_ps(json, "reads_min_ps", diagnosis->reads_min_ps);
	write_ps(json, "reads_ps", diagnosis->reads_ps);
	write_ps(json, "costs_ps", diagnosis->costs_ps);
	write_ps(json, "cold_reads_ps", diagnosis->cold_reads_ps);
	write_ps(json, "cold_costs_ps", diagnosis->cold_costs_ps);
	kspan_json_end_object(json);
}

static void write_findings(struct kspan_json *json, const struct kspan_diagnosis *diagnosis)
{
	kspan_json_begin_array(json, "findings");
	for (int check = 0; check < KSPAN_NR_CHECKS; check++) {
		const struct kspan_finding *finding = &diagnosis->findings[check];

		kspan_json_begin_object(json, NULL);
		kspan_json_string(json, "check", kspan_check_name(check));
		kspan_json_string(json, "verdict", kspan_grade_name(finding->grade));
		write_text(json, "text", finding->text);
		write_text(json, "remedy", finding->remedy);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
}

void kspan_doctor_json(FILE *out, const struct kspan_diagnosis *diagnosis,
		       const struct kspan_survey *info)
{
	struct kspan_json json = { .out = out };

	kspan_json_begin_object(&json, NULL);
	kspan_json_u64(&json, "format", KSPAN_JSON_FORMAT);
	kspan_json_u64(&json, "problems", kspan_diagnosis_count(diagnosis, KSPAN_GRADE_PROBLEM));
	kspan_json_u64(&json, "warnings", kspan_diagnosis_count(diagnosis, KSPAN_GRADE_WARNING));
	write_setup(&json, info);
	write_clock(&json, diagnosis);
	write_calibration(&json, diagnosis, &info->calibration);
	write_findings(&json, diagnosis);
	kspan_json_end_object(&json);
}
