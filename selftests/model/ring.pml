/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's ring, as in kmod/ring.h, ring.c and drain.c, for the model checker spin.
 * cli/ordering_test.sh runs it. Positions count slots, not bytes.
 *
 * Three writers nest, as a task, an interrupt and an NMI do: an inner one may begin
 * between any two steps of an outer one, which then waits for it to end. They share
 * a CPU, so they see each other's stores in order.
 *
 * The reader is on another CPU, and between the two only this is ordered: what one
 * did before a release comes before what the other does after an acquire that reads
 * it. Otherwise a load may give an older value, and a store may land late.
 *
 * $CONTEXTS of the writers write $RECORDS between them, of either size. $FAULT breaks
 * the protocol in one way, from the list below, or is 0. These are read at run time,
 * so that one compilation serves all.
 */

#define SLOTS			4

#define NO_TAG_RELEASE		1
#define NO_TAG_ACQUIRE		2
#define NO_TAIL_RELEASE		3
#define NO_TAIL_ACQUIRE		4
#define NO_HEAD_RMB		5
#define NO_CMPXCHG		6
#define NO_ATOMIC_INC		7
#define NO_XCHG			8
#define ONE_TAG_CLEARED		9
#define LIMIT_PAST_END		10
#define NO_GAP_RECHECK		11
#define LIMIT_BEFORE_LOSS	12
#define NO_TRAILING_GAP		13

/* Tags. A LONG record has a second slot, whose data lies where a tag would. */
#define EMPTY			0
#define SHORT			1
#define LONG			2
#define GAP			3

#define AT(position)		((position) % SLOTS)

byte fault, records, contexts;

/* struct kspan_ring. A body is a record's serial number, or a gap's count. */
byte head, limit, tail, lost;
byte tag[SLOTS], body[SLOTS];

/* What each CPU may not have seen of the other. */
bool body_unseen[SLOTS];	/* by the reader */
bool slots_seen;		/* by the reader: ring->slots, set as the CPU came up */
bool take_unseen;		/* by the writers: the reader has zeroed lost */
byte tail_seen;			/* the latest that a writer has loaded */
byte tail_ordered;		/* the reader's accesses below this come before the writers' */

/* The books, which the code does not keep. */
byte depth, begun, reserved, dropped, delivered, reported;

/*
 * The losses that must be reported before a slot's record: all earlier ones, unless
 * its write overlaps another. An inner writer can take the count that an outer one
 * has reserved a slot for, which puts the mark just after the outer one's record.
 */
byte owed[SLOTS];
byte owing;			/* the same, for the writes in progress */

/* A failed assertion is printed, so each has a name. */
bool whole, in_order, not_overwritten, slots_known, gap_marked, books_balance;

inline require(property, condition)
{
	property = (condition);
	assert(property);
	property = false
}

inline store_tag(position, value)
{
	require(not_overwritten, position < tail + SLOTS);
	if
	:: tag[AT(position)] = value
	:: position >= tail_ordered + SLOTS	/* The reader's clearing lands on top. */
	fi
}

inline store_body(position, value)
{
	require(not_overwritten, position < tail + SLOTS);
	body[AT(position)] = value;
	body_unseen[AT(position)] = true
}

inline load_lost(any)
{
	if
	:: any = (lost > 0); take_unseen = false
	:: take_unseen -> any = true
	fi
}

/* Sets won. The steps before it have loaded head into seen. */
inline move_head(to)
{
	won = (head == seen || fault == NO_CMPXCHG);
	if
	:: won -> head = to; reserved++; serial = reserved
	:: else
	fi
}

/* The second half of set_limit(). The step before it has loaded limit into scratch. */
inline swap_limit(to)
{
	if
	:: limit == scratch -> limit = to
	:: else
	fi;
	scratch = 0
}

inline lose_record(before)
{
	lost = before + 1;
	dropped++;
	take_unseen = false
}

inline take_lost(count)
{
	if
	:: atomic { fault != NO_XCHG -> count = lost; lost = 0; take_unseen = false }
	:: atomic { fault == NO_XCHG -> count = lost };
	   lost = 0
	fi
}

inline leave()
{
	depth--;
	owing = 0;
	goto end_idle
}

/*
 * These are the first processes, so _pid is how many others each is nested in. Each
 * step has one access to struct kspan_ring, or fills one slot. Locals are zeroed as
 * they die, which keeps the states few.
 */
active [3] proctype writer() provided (depth <= _pid + 1)
{
	byte size, seen, room_end, serial, scratch;
	bool gap, won;

end_idle:
	atomic {
		depth == _pid && depth < contexts && begun < records ->
		owing = (depth == 0 -> dropped : 0);
		depth++;
		begun++;
		if
		:: size = SHORT
		:: size = LONG
		fi;
		seen = head		/* kspan_ring_try_reserve() */
	};
	atomic {
		if
		:: seen + size > limit -> seen = 0; goto past_limit
		:: else
		fi
	};
	atomic {
		move_head(seen + size);
		if
		:: won -> won = false; goto fill
		:: else -> seen = 0
		fi
	};

past_limit:				/* kspan_ring_reserve_past_limit() */
	atomic { load_lost(gap) };
	seen = head;
	atomic {
		do
		:: tail_seen < tail -> tail_seen++
		:: break
		od;
		if
		:: fault != NO_TAIL_RELEASE && fault != NO_TAIL_ACQUIRE -> tail_ordered = tail_seen
		:: else
		fi;
		room_end = tail_seen + SLOTS;
		if
		:: seen + gap + size > room_end ->
			seen = 0; gap = false; size = 0; room_end = 0;
			goto no_room
		:: else
		fi
	};
	atomic {
		move_head(seen + gap + size);
		if
		:: !won -> seen = 0; gap = false; room_end = 0; goto past_limit
		:: else -> won = false
		fi;
		if
		:: room_end > head + SLOTS / 4 || fault == LIMIT_PAST_END ->
			room_end = head + SLOTS / 4
		:: else
		fi;
		if
		:: !gap -> goto move_limit
		:: else -> gap = false
		fi
	};
	take_lost(scratch);
	atomic { store_body(seen, scratch); scratch = 0 };
	atomic { store_tag(seen, GAP); seen++ };
move_limit:
	scratch = limit;
	atomic { swap_limit(room_end); room_end = 0 };
	atomic {
		load_lost(gap);
		if
		:: !gap || fault == NO_GAP_RECHECK -> gap = false; goto fill
		:: else -> gap = false
		fi
	};
	scratch = limit;
	atomic { swap_limit(0) };

fill:					/* kspan_ring_reserve(), and its caller */
	if
	:: atomic { size == LONG -> store_tag(seen + 1, SHORT); store_body(seen + 1, serial) };
	   atomic { store_body(seen, serial); serial = 0 }
	:: atomic { size == SHORT -> store_body(seen, serial); serial = 0 }
	fi;
	atomic { store_tag(seen, size); owed[AT(seen)] = owing; seen = 0; size = 0; leave() };

no_room:
	if
	:: atomic { fault != LIMIT_BEFORE_LOSS && fault != NO_ATOMIC_INC -> lose_record(lost) }
	:: atomic { fault == NO_ATOMIC_INC -> scratch = lost };
	   atomic { lose_record(scratch) }
	:: atomic { fault == LIMIT_BEFORE_LOSS -> scratch = limit };
	   atomic { swap_limit(0) };
	   atomic { lose_record(lost); leave() }
	fi;
	scratch = limit;
	atomic { swap_limit(0); leave() }
}

/* Copies one slot of a record, and clears its tag. */
inline consume(first)
{
	if
	:: fault != NO_TAG_RELEASE && fault != NO_TAG_ACQUIRE || last ->
		body_unseen[AT(position)] = false
	:: else
	fi;
	if
	:: value = body[AT(position)]
	:: body_unseen[AT(position)] -> value = 255	/* from an earlier lap */
	fi;
	tag[AT(position)] = (first || fault != ONE_TAG_CLEARED -> EMPTY : tag[AT(position)]);
	body[AT(position)] = 0;
	body_unseen[AT(position)] = false;
	owed[AT(position)] = 0;
	position++
}

/*
 * A record is copied in one step. That hides nothing, since a store to it at that
 * time would fail not_overwritten.
 */
inline take_record()
{
	require(slots_known, slots_seen);
	kind = tag[AT(position)];
	require(gap_marked, kind == GAP || reported >= owed[AT(position)]);
	consume(true);
	require(whole, value != 255 && (value > 0 || kind == GAP));
	if
	:: kind == GAP -> reported = reported + value
	:: else -> delivered++; require(in_order, value == delivered)
	fi;
	if
	:: kind == LONG -> consume(false); require(whole, value == delivered)
	:: else
	fi;
	kind = 0;
	value = 0
}

proctype reader()
{
	byte position, visit_end, kind, value;
	bool last;			/* The run's closing grace period has passed. */

	do
	:: atomic {			/* kspan_ring_visit() */
		last = (begun == records && depth == 0);
		if
		:: visit_end = head
		:: !last		/* an older head */
		fi;
		if
		:: visit_end > 0 -> slots_seen = true
		:: visit_end == 0 || (fault == NO_HEAD_RMB && !last)
		fi
	   };
	   do				/* put_ring() */
	   :: atomic { position != visit_end && tag[AT(position)] != EMPTY -> take_record() }
	   /* Before the end, it may also see an older tag, or run out of room. */
	   :: atomic {
		!last || position == visit_end || tag[AT(position)] == EMPTY ->
		tail = position;	/* kspan_ring_release() */
		break
	      }
	   od;
	   atomic {			/* kspan_ring_take_lost(), with a head that may be old */
		if
		:: lost > 0 && position == visit_end && fault != NO_TRAILING_GAP ->
			reported = reported + lost;
			lost = 0;
			take_unseen = true
		:: !last || lost == 0 || position != visit_end || fault == NO_TRAILING_GAP
		fi;
		if
		:: last -> break
		:: else
		fi
	   }
	od;
	atomic {
		require(books_balance,
			delivered + reported == records && reported == dropped && tail == head)
	}
}

init
{
	atomic {
		c_code {
			now.fault = atoi(getenv("FAULT"));
			now.contexts = atoi(getenv("CONTEXTS"));
			now.records = atoi(getenv("RECORDS"));
		};
		run reader()
	}
}
