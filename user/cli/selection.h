/* SPDX-License-Identifier: GPL-2.0 */
/* What to say when the selectors do not find what they were meant to. */
#ifndef KSPAN_CLI_SELECTION_H
#define KSPAN_CLI_SELECTION_H

#include "cli/options.h"
#include "source/device.h"

/* False if all sites are meant, which is no error even when there are none. */
bool cli_selection_is_given(const struct cli_options *options);

/* Warns of each selector that matches no site in @known with all of @flags (KSPAN_SITE_*). */
void cli_selection_warn(const struct cli_options *options, const struct kspan_summary *known,
			unsigned int flags);

/* Fails for each selector that matches nothing in @matched, with near names from @known. */
int cli_selection_require(const struct cli_options *options, const struct kspan_summary *matched,
			  const struct kspan_summary *known);

/* The same for the sites of a capture. */
int cli_selection_require_recorded(const struct cli_options *options,
				   const struct kspan_summary *known);

/* Warns if any of @sites is off for lack of memory, and says whether. */
bool cli_selection_warn_refused(struct kspan_device *device, const struct kspan_summary *sites);

#endif /* KSPAN_CLI_SELECTION_H */
