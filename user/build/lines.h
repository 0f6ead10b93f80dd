/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a stage of each line of a function that begins a statement. */
#ifndef KSPAN_BUILD_LINES_H
#define KSPAN_BUILD_LINES_H

#include "build/unit.h"

/* Why @function, which can take a scope, can take no stages; or NULL. It follows "since". */
const char *lines_obstacle(const struct unit *unit, const struct function *function);

/* Adds the edits to the function's file, and returns how many stages they make. */
size_t lines_instrument(const struct unit *unit, const struct function *function);

#endif /* KSPAN_BUILD_LINES_H */
