/* SPDX-License-Identifier: GPL-2.0 */
/* "kspan record" with --last or --when. */
#ifndef KSPAN_CLI_WINDOW_H
#define KSPAN_CLI_WINDOW_H

#include "cli/feeds.h"

/* Makes the whole run, and returns an exit status. */
int cli_record_windows(const struct cli_options *options, enum cli_stream stream);

#endif /* KSPAN_CLI_WINDOW_H */
