#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The protocols of the ring and of the flight recorder, by model checking: an emulator on x86 hides a missing barrier.
# KSPAN_MODEL_RECORDS=5 searches further with three contexts, and needs 2 GiB.

# shellcheck source=selftests/lib.sh
. "$KSPAN_ROOT/selftests/lib.sh"

model=$KSPAN_ROOT/selftests/model/ring.pml

# Partial-order reduction is not sound for processes that have a "provided" clause.
builds()
{
	local model=$KSPAN_ROOT/selftests/model/$1.pml

	command -v spin >/dev/null || fail "spin is missing; run 'selftests/vm/setup test'"
	spin -a "$model"
	gcc -O1 -w -DSAFETY -DNOREDUCE -DNOFAIR -DMEMLIM=4096 -o "$scratch/$1" pan.c
}

# search FAULT CONTEXTS RECORDS
search()
{
	run env FAULT="$1" CONTEXTS="$2" RECORDS="$3" "$scratch/ring" -n -w23 -m10000
	expect_status 0
	expect_no_match "$out" 'depth too small|out of memory|MEMLIM'
}

# holds CONTEXTS RECORDS
holds()
{
	search 0 "$1" "$2"
	expect_match "$out" 'errors: 0$'
	expect_no_match "$out" 'not completed'
	# A model that blocks at its start would pass too.
	expect_match "$out" '^ *([0-9]{7,}|[0-9.]+e\+[0-9]+) states, stored'
}

# breaks FAULT PROPERTY [CONTEXTS RECORDS]: at a size at which the sound protocol holds.
breaks()
{
	search "$(awk -v name="$1" '$1 == "#define" && $2 == name { print $3 }' "$model")" \
		"${3-3}" "${4-4}"
	expect_match "$out" "assertion violated ($2) "
}

# box FAULT RESULT
box()
{
	run env FAULT="$(awk -v name="$1" '$1 == "#define" && $2 == name { n = $3 } END { print n + 0 }' \
		"${model%/*}/box.pml")" "$scratch/box" -n -w23
	expect_match "$out" "$2"
	[[ $1 != NONE ]] || expect_no_match "$out" 'not completed|too small'
}

# has FILE FUNCTION TEXT...: the function has each of these, in this order.
has()
{
	local body text

	body=$(sed -n "/^[a-z].*[ *]$2(.*[^;]$/,/^}/p" "$KSPAN_ROOT/kmod/$1")
	for text in "${@:3}"; do
		[[ $body == *"$text"* ]] || fail "$2() lacks '$text' where the model has it"
		body=${body#*"$text"}
	done
}

the_code_has_what_the_model_needs()
{
	has ring.h kspan_ring_commit 'smp_store_release(&slot->tag'
	has ring.h kspan_slot_tag 'smp_load_acquire(&slot->tag'
	has ring.h kspan_ring_peek 'kspan_slot_tag('
	has ring.h kspan_ring_try_reserve 'kspan_local_cmpxchg(ring->head'
	has decode.c kspan_decode_short_spans 'kspan_slot_tag(' 'put_span(' 'kspan_slot_clear('
	has drain.c put_ring 'kspan_ring_consume(' 'kspan_ring_release(' 'kspan_ring_take_lost('
	has ring.c kspan_ring_release 'atomic64_set_release(&cursor->ring->tail'
	has ring.c kspan_ring_visit '->head)' 'smp_rmb()'
	has ring.c lose_record 'atomic64_inc(&ring->lost)'
	has ring.c take_lost 'atomic64_xchg(&ring->lost'
	has ring.c kspan_ring_reserve_past_limit 'atomic64_read_acquire(&ring->tail)' \
		'lose_record(' 'set_limit(0)' 'kspan_local_cmpxchg(kspan_rings.head' \
		'set_limit(min(end' 'set_limit(0)'
	has box.h kspan_box_claim '== KSPAN_BOX_BUSY' 'WRITE_ONCE(slot->tag, KSPAN_BOX_BUSY)' 'smp_wmb()'
	has box.h kspan_box_commit 'kspan_ring_commit(slot, (u32)position'
	has box.c copy_slot 'kspan_slot_tag(' 'memcpy(' 'smp_rmb()' 'READ_ONCE(slot->tag) != tag'
}

damage='whole|in_order|not_overwritten|books_balance'

check "the ring's model builds" builds ring
check "the protocol holds for three nested contexts" holds 3 "${KSPAN_MODEL_RECORDS-4}"
check "the protocol holds for two, and five records" holds 2 5
check "the ring needs the tag's release" breaks NO_TAG_RELEASE whole
check "the ring needs the tag's acquire" breaks NO_TAG_ACQUIRE whole
check "the ring needs the tail's release" breaks NO_TAIL_RELEASE "$damage"
check "the ring needs the tail's acquire" breaks NO_TAIL_ACQUIRE "$damage"
check "the ring needs the barrier after the head" breaks NO_HEAD_RMB slots_known
check "the ring needs the compare-and-swap" breaks NO_CMPXCHG "$damage"
check "the ring needs a loss to be counted atomically" breaks NO_ATOMIC_INC books_balance
check "the ring needs the count to be taken atomically" breaks NO_XCHG books_balance
check "the ring needs every slot's tag cleared" breaks ONE_TAG_CLEARED "$damage"
check "the ring needs the limit kept within the room" breaks LIMIT_PAST_END "$damage"
check "the ring needs the reader to take a trailing gap" breaks NO_TRAILING_GAP books_balance
check "the ring needs a second look for a gap" breaks NO_GAP_RECHECK gap_marked 2 5
check "the ring needs a loss counted before the limit drops" breaks LIMIT_BEFORE_LOSS gap_marked 2 5
check "the box's model builds" builds box
check "no record of the box is torn when it laps" box NONE 'errors: 0$'
for fault in NO_MARK NO_SKIP NO_WMB NO_RMB NO_SECOND_LOOK NO_LAP; do
	check "with $fault one is" box $fault 'assertion violated whole'
done
check "the code has what the model needs" the_code_has_what_the_model_needs
finish
