// SPDX-License-Identifier: GPL-2.0
#include "cli/commands/report.h"
#include "cli/message.h"
#include "cli/nesting.h"
#include "render/tree.h"

int cli_report_tree(struct cli_report *report)
{
	struct cli_input *input = &report->input;
	struct kspan_tree tree = { 0 };
	int status;

	if (cli_input_need_events(input, "--tree") || cli_input_need_file(input, "--tree") ||
	    cli_input_read(input, NULL, NULL))
		return CLI_FAILED;
	status = cli_nesting_tree(input, &tree);
	if (!status) {
		const struct kspan_result result = cli_input_result(input);

		kspan_tree_render(&report->view, &tree, &result);
	}
	kspan_tree_clear(&tree);
	return status;
}
