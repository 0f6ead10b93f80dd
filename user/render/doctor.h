/* SPDX-License-Identifier: GPL-2.0 */
/* The report of "kspan doctor". Errors are left in the FILE. */
#ifndef KSPAN_RENDER_DOCTOR_H
#define KSPAN_RENDER_DOCTOR_H

#include <stdio.h>

#include "analysis/doctor.h"

/*
 * Each finding with any remedy under it, and then their count; folded to @width unless that is 0.
 */
void kspan_doctor_text(FILE *out, unsigned int width, const struct kspan_diagnosis *diagnosis);

/* One object, in which whatever could not be found out is null. */
void kspan_doctor_json(FILE *out, const struct kspan_diagnosis *diagnosis,
		       const struct kspan_survey *info);

#endif /* KSPAN_RENDER_DOCTOR_H */
