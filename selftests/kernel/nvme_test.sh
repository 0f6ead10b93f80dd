#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Linux's own NVMe driver, against the counts that the kernel keeps by itself.

# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"

job=$KSPAN_ROOT/Documentation/samples/nvme/randread.fio
job_reads=10000

requests_completed()
{
	awk '{ print $1 + $5 + $12 + $16 }' /sys/block/nvme0n1/stat
}

interrupts_taken()
{
	awk 'NR == 1 { cpus = NF }
	     $NF ~ /^nvme0q/ { for (i = 2; i <= cpus + 1; i++) sum += $i }
	     END { print sum + 0 }' /proc/interrupts
}

# spans LABEL [FILE]
spans()
{
	jq --arg name "$1" '.sites[] | select(.label == $name) | .count' "${2:-$scratch/stat.json}"
}

loads_and_finds_its_disks()
{
	local tries

	modprobe nvme-core
	insmod "$KSPAN/nvme/nvme.ko"
	for ((tries = 300; tries > 0; tries--)); do
		[[ ! -b /dev/nvme0n1 || ! -b /dev/nvme1n1 ]] || break
		sleep 0.1
	done
	# Opening waits for the partition scan, whose reads would blur the counts.
	dd if=/dev/nvme0n1 of=/dev/null bs=4k count=1 iflag=direct
	dd if=/dev/nvme1n1 of=/dev/null bs=4k count=1 iflag=direct
}

sites_name_their_source_lines()
{
	local file line function text

	run kspan list --json nvme
	expect_status 0
	expect_json '.sites | length == 9 and any(.label == "request")'
	while read -r file line function; do
		expect_eq "$file" pci.c
		text=$(head -n "$line" "$KSPAN/nvme/pci.c")
		expect_match "${text##*$'\n'}" '^\{$|; KSPAN_START'
		expect_match "$(grep '^static' <<<"$text" | tail -n 1)" " $function\\("
	done < <(jq -r '.sites[] | "\(.file) \(.line) \(.function)"' <<<"$out")
}

has_a_span_for_each_request()
{
	local requests interrupts label

	requests=$(requests_completed)
	interrupts=$(interrupts_taken)
	kspan stat nvme --json -o "$scratch/stat.json" -- fio "$job"
	requests=$(($(requests_completed) - requests))
	echo $(($(interrupts_taken) - interrupts)) >"$scratch/interrupts"

	expect_eq "$requests" "$job_reads" "the block layer's count"
	for label in request nvme_prep_rq nvme_map_data nvme_handle_cqe nvme_unmap_data; do
		expect_eq "$(spans "$label")" "$requests" "$label"
	done
	expect_eq "$(jq '[.sites[].invalid] | add' "$scratch/stat.json")" 0 "invalid spans"
}

has_a_span_for_each_interrupt()
{
	expect_range "$(spans nvme_irq)" 1 $((2 * job_reads))
	if kernel_has PREEMPT_RT; then
		# The handler is a thread, and one run of it can serve several interrupts.
		expect_range "$(spans nvme_irq)" 1 "$(<"$scratch/interrupts")"
	else
		expect_eq "$(spans nvme_irq)" "$(<"$scratch/interrupts")"
	fi
}

times_a_helper_that_has_no_symbol()
{
	local symbols

	symbols=$(nm "$KSPAN/nvme/nvme.ko" | grep ' t ')
	expect_match "$symbols" ' t nvme_irq$'
	expect_no_match "$symbols" ' t nvme_map_data($|\.)'
	expect_eq "$(spans nvme_map_data)" "$job_reads"
}

logs_each_request_in_its_context()
{
	local contexts handler=hardirq

	! kernel_has PREEMPT_RT || handler=task
	kspan log nvme:nvme_prep_rq nvme:nvme_handle_cqe --strict --json -o log.json -- \
		dd if=/dev/nvme0n1 of=/dev/null bs=4k count=50 iflag=direct
	contexts=$(jq -rs '[.[] | select(.type == "span") | "\(.label) \(.context)"] |
			   group_by(.) | map("\(length) \(.[0])") | join(", ")' log.json)
	expect_eq "$contexts" "50 nvme_handle_cqe $handler, 50 nvme_prep_rq task"
}

# QEMU's throttle lets a few by at first, and holds each of the rest for 5 ms.
requests_are_told_apart_by_disk_and_operation()
{
	kspan record nvme:request --strict -o run.kspan -- sh -c '
		dd if=/dev/nvme0n1 of=/dev/null bs=4k count=30 iflag=direct
		dd if=/dev/zero of=/dev/nvme0n1 bs=8k count=20 oflag=direct
		fio --name=slow --filename=/dev/nvme1n1 --rw=randread --direct=1 --io_size=800k \
			--ioengine=libaio --iodepth=32'
	run kspan report run.kspan --by dev,op --json
	expect_json '.sites[0].parts | map([.key, .count, .bytes / 1024]) |
		.[0] == ["dev=nvme1n1,op=read", 200, 800] and
		(.[1:] | sort) == [["dev=nvme0n1,op=read", 30, 120], ["dev=nvme0n1,op=write", 20, 160]]'
	expect_json '.sites[0].in_flight == 0 and .pending == []'
	# The block layer may leave a write to a worker.
	run kspan report run.kspan --where dev=nvme0n1 --where op=read --by task --json
	expect_json '.sites[0].parts | map([.comm, .count]) == [["dd", 30]]'
}

a_capture_takes_at_most_ten_bytes_a_span()
{
	kspan record nvme --strict -o nvme.kspan -- fio --output=/dev/null "$job"
	run kspan report nvme.kspan --from 0s --json
	expect_json '.sites | any(.label == "request" and .count == 10000)'
	expect_json "$(wc -c <nvme.kspan) <= 10 * (.sites | map(.count) | add)"
}

results_outlive_the_driver()
{
	kspan enable nvme
	kspan reset nvme
	dd if=/dev/nvme0n1 of=/dev/null bs=4k count=50 iflag=direct
	rmmod nvme
	kspan show nvme --json -o show.json
	# Admin commands that delete the queues carry no data to map.
	expect_eq "$(spans nvme_map_data show.json)" 50
}

check "the instrumented driver loads and finds its disks" loads_and_finds_its_disks
check "sites name their source lines" sites_name_their_source_lines
check "there is a span for each request that the block layer counted" has_a_span_for_each_request
check "there is a span for each interrupt" has_a_span_for_each_interrupt
check "a helper that has no symbol is timed" times_a_helper_that_has_no_symbol
check "each request is logged in its context" logs_each_request_in_its_context
check "requests are told apart by disk and operation" requests_are_told_apart_by_disk_and_operation
check "a capture takes at most ten bytes a span" a_capture_takes_at_most_ten_bytes_a_span
check "results outlive the driver" results_outlive_the_driver
finish
