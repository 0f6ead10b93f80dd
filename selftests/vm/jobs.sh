# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # $jobs is for the scripts that source this.
#
# Background jobs, one for each core. $jobs has their names, by process id.

jobs=()

# start_job NAME COMMAND...: as soon as a core is free. Background jobs ignore Ctrl-C, so
# each has a process group to be ended by.
start_job()
{
	while (($(jobs -r | wc -l) >= $(nproc))); do
		sleep 1
	done
	set -m
	"${@:2}" &
	jobs[$!]=$1
	set +m
}

end_jobs()
{
	local job

	for job in $(jobs -pr); do
		kill -- "-$job" 2>/dev/null || true
	done
}
