/* SPDX-License-Identifier: GPL-2.0 */
/* Records as the key=value lines of debugfs. */
#ifndef KSPAN_KMOD_DEBUGFS_TEXT_H
#define KSPAN_KMOD_DEBUGFS_TEXT_H

#include "rule.h"

/* Room for any line, though each byte of a name can become four. Only a stack may be cut short. */
#define KSPAN_LINE_BYTES 8192

extern const char *const kspan_level_names[KSPAN_LEVEL_OFF + 1];

/*
 * Each writes one line, with its newline and no NUL, and returns its length. @tags and @stack may
 * be NULL.
 */
size_t kspan_text_site(char *to, const struct kspan_site_rec *site);
size_t kspan_text_stats(char *to, const struct kspan_site_rec *site,
			const struct kspan_tags_rec *tags, const struct kspan_counts *counts,
			u64 hz);
size_t kspan_text_span(char *to, const struct kspan_site_rec *site,
		       const struct kspan_tags_rec *tags, const struct kspan_span_rec *span,
		       u64 hz);
size_t kspan_text_pending(char *to, const struct kspan_site_rec *site,
			  const struct kspan_tags_rec *tags, const struct kspan_stack_rec *stack,
			  const struct kspan_pending_rec *pending, u64 now, u64 hz);
size_t kspan_text_log(char *to, const struct kspan_site_rec *site, const struct kspan_log_rec *log);
size_t kspan_text_lost(char *to, const struct kspan_lost_rec *lost);
size_t kspan_text_clock(char *to, const struct kspan_info *info);
size_t kspan_text_rule(char *to, const struct kspan_rule_entry *entry);

/* The same for the kernel log, in any context: @what a site did, @ago_ns before an oops. */
size_t kspan_text_last_words(char *to, u64 ago_ns, const struct kspan_writer *writer,
			     const struct kspan_names *site, const char *what);

#endif /* KSPAN_KMOD_DEBUGFS_TEXT_H */
