/* SPDX-License-Identifier: GPL-2.0 */
/* The page of a comparison. page/diff/page.js gives the types of its JSON. */
#ifndef KSPAN_RENDER_HTML_DIFF_H
#define KSPAN_RENDER_HTML_DIFF_H

#include "render/diff.h"

/*
 * Writes less than 10 MB, for a comparison that has pooled its runs and has been judged. @info is
 * of each run. Returns 0 or -ENOMEM.
 */
int kspan_html_diff(FILE *out, const struct kspan_comparison *comparison,
		    const struct kspan_run_info *info);

#endif /* KSPAN_RENDER_HTML_DIFF_H */
