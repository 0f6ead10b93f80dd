/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's box of the flight recorder, as in kmod/box.h and box.c, for the model checker spin.
 * cli/ordering_test.sh runs it. Positions count slots, not bytes.
 *
 * Three writers nest as in ring.pml, and write enough to lap the box while an outer one is held up.
 * A record's two words both have its position. The reader is on another CPU, or comes after a
 * panic has stopped this one at any step. Without the barriers, a writer's mark may land after its
 * contents, and the reader may load the contents after its second look at the tag.
 *
 * $FAULT breaks the protocol in one way, from the list below, or is 0.
 */

#define SLOTS		3
#define RECORDS		6

#define NO_MARK		1
#define NO_SKIP		2
#define NO_WMB		3
#define NO_RMB		4
#define NO_SECOND_LOOK	5
#define NO_LAP		6

#define BUSY		255
#define AT(position)	((position) % SLOTS)

bool has_begun;
byte fault, head, depth, begun;
byte tag[SLOTS], first[SLOTS], second[SLOTS];	/* each is a position, from 1 */

#define level (_pid + 1)

active [3] proctype writer() provided (depth <= level)
{
	byte position, outer;

end:	do
	:: atomic { has_begun && begun < RECORDS && depth < level -> begun++; outer = depth; depth = level }
		do
		:: atomic { position = head; head++ }
			if
			:: tag[AT(position)] != BUSY || fault == NO_SKIP -> break
			:: else
			fi
		od;
		if
		:: fault == NO_MARK
		:: fault == NO_WMB -> first[AT(position)] = position + 1; tag[AT(position)] = BUSY
		:: else -> tag[AT(position)] = BUSY
		fi;
		first[AT(position)] = position + 1;
		second[AT(position)] = position + 1;
		tag[AT(position)] = position + 1;
		atomic { depth = outer; position = 0; outer = 0 }
	od
}

active proctype reader()
{
	byte position, before, after, one, other;
	bool whole;

	atomic { c_code { now.fault = atoi(getenv("FAULT")); }; has_begun = true }
end:	atomic { head > 0 -> select(position : 0 .. head - 1) }
	before = tag[AT(position)];
	one = first[AT(position)];
	if
	:: fault == NO_RMB -> after = tag[AT(position)]; other = second[AT(position)]
	:: else -> other = second[AT(position)]; after = tag[AT(position)]
	fi;
	if
	:: (before == position + 1 || (fault == NO_LAP && before && before != BUSY)) &&
	   (after == before || fault == NO_SECOND_LOOK) ->
		whole = one == position + 1 && other == one;
		assert(whole)
	:: else
	fi
}
