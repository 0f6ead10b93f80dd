# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Background jobs, one for each core. A job must leave its result in a file, since bash forgets
# its status once the process id has been used again, as happens in a long run.

# start_job COMMAND...: as soon as a core is free. Background jobs ignore Ctrl-C, so
# each has a process group to be ended by.
start_job()
{
	while (($(jobs -r | wc -l) >= $(nproc))); do
		sleep 1
	done
	set -m
	"$@" &
	set +m
}

end_jobs()
{
	local job

	for job in $(jobs -pr); do
		kill -- "-$job" 2>/dev/null || true
	done
}
