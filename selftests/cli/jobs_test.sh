#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A run of the tests that is ended must take its jobs with it, since each may have a guest.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

# The job holds a lock for as long as any of it lives. The pipes put each signal at a known point.
cat >"$scratch/runner" <<'EOF'
. "$KSPAN_ROOT/selftests/vm/common.sh"
. "$vm/jobs.sh"

job()
{
	flock alive sh -c 'echo started >said; exec sleep 120'
}

clean_up()
{
	echo leaving >said
	read -r _ <>heard || true
	end_jobs
}

on_exit clean_up
start_job job
wait
EOF

await()
{
	local word

	read -r -t 60 word <&3
	expect_eq "$word" "$1"
}

# its_job_ends SIGNAL STATUS [SECOND_SIGNAL]
its_job_ends()
{
	local runner

	mkfifo said heard
	exec 3<>said 4<>heard
	env --default-signal bash "$scratch/runner" &
	runner=$!
	await started
	kill "-$1" "$runner"
	await leaving
	[[ -z ${3-} ]] || kill "-$3" "$runner"
	echo >&4
	status=0
	wait "$runner" || status=$?
	expect_status "$2"
	flock -w 30 alive true || fail "the job outlived its runner"
}

check "SIGTERM ends the jobs" its_job_ends TERM 143
check "SIGTERM ends the jobs when make repeats it" its_job_ends TERM 143 TERM
check "a hang-up ends the jobs" its_job_ends HUP 129
finish
