/* SPDX-License-Identifier: GPL-2.0 */
/* The values that options take. Each function returns an exit status. */
#ifndef KSPAN_CLI_PARSE_H
#define KSPAN_CLI_PARSE_H

#include "cli/options.h"

/* @option names the option in a message. */
int cli_parse_glob(char glob[KSPAN_NAME_BYTES], const char *option, const char *text, size_t len);
int cli_parse_time(int64_t *ps, const char *option, const char *text, int64_t least_ps);

int cli_parse_file(struct kspan_rule *rule, const char *text);
int cli_parse_detail(struct kspan_rule *rule, const char *text);
int cli_parse_level(struct kspan_rule *rule, const char *text);
int cli_parse_sort(enum kspan_sort *sort, const char *text);
int cli_parse_split(enum kspan_split *split, const char *text);
int cli_parse_sample(uint32_t *sample, const char *text);
int cli_parse_slowest(uint32_t *count, const char *text);
int cli_parse_export(enum cli_export *export, const char *text);
int cli_parse_figure(unsigned int *figures, const char *text);
int cli_parse_percent(double *percent, const char *text);

#endif /* KSPAN_CLI_PARSE_H */
