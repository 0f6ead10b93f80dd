/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The nesting of spans, added up by path. It takes them backwards, since a
 * track's spans then come parent first. At its limits it holds about 24 MiB.
 */
#ifndef KSPAN_ANALYSIS_TREE_H
#define KSPAN_ANALYSIS_TREE_H

#include <stddef.h>

#include "analysis/input.h"

#define KSPAN_TREE_DEPTH	64
#define KSPAN_TREE_TRACKS	4096	/* with a span open at one moment */
#define KSPAN_TREE_NODES	65536

/* All the spans of one site that had the same sites around them. */
struct kspan_node {
	const struct kspan_site_info *site;
	struct kspan_node *parent;	/* NULL at the top */
	struct kspan_node *child;	/* the first; siblings go by net time, largest first */
	struct kspan_node *next;
	uint64_t count;
	struct kspan_u128 total_cycles;
	struct kspan_u128 net_cycles;	/* less what the timing of spans inside them added */
	struct kspan_u128 self_cycles;	/* and less those spans */
	/*
	 * The self times of it and all below it. That is its net time, and the clock's floor for
	 * each nested span, since a span is read with its floor but its parent has that taken off.
	 */
	struct kspan_u128 width;
	uint64_t cost;			/* these two are in the units of a nested cost */
	uint64_t refund;		/* what is both in @cost and in its children's times */
	uint8_t context;		/* enum kspan_context */
	uint8_t depth;			/* 0 at the top */
};

/* A zeroed structure is empty. */
struct kspan_tree {
	struct kspan_node *first;	/* at the top, once finished */
	struct kspan_node *nodes;
	size_t nr_nodes;

	/* Why self times may be too high, and spans nearer to the top than they were. */
	uint64_t too_deep;		/* spans left out for KSPAN_TREE_DEPTH */
	uint64_t too_many;		/* spans left out for KSPAN_TREE_NODES */
	bool crowded;			/* open spans were forgotten for KSPAN_TREE_TRACKS */
	uint64_t lost;			/* by the stream */
	bool thinned;			/* by a filter */

	/* If this is set, it is told of each span that is counted, and of its place in @nodes. */
	void (*placed)(void *self, size_t node, const struct kspan_span *span);
	void *placed_self;

	const struct kspan_input *input;
	uint64_t floor_cycles;		/* of the clock */

	struct kspan_tree_work *work;
};

/* Has @input build the tree of its selected spans, with the next two functions. */
void kspan_tree_attach(struct kspan_tree *tree, struct kspan_input *input);

/**
 * kspan_tree_add() - Place a span that came before all those so far.
 * @tree: the tree
 * @site: the span's, which must outlast the tree; ignored unless it nests
 * @span: the span
 * @counted: if false, it only comes off the self time of its parent
 *
 * Return: 0 or -ENOMEM.
 */
int kspan_tree_add(struct kspan_tree *tree, const struct kspan_site_info *site,
		   const struct kspan_span *span, bool counted);

/* Links the nodes, after the last span. Returns 0 or -ENOMEM. */
int kspan_tree_finish(struct kspan_tree *tree);

/* From tree->first, this visits every node, each before its children; then NULL. */
const struct kspan_node *kspan_tree_next(const struct kspan_node *node);

/* Whether spans are missing, so that a self time is only an upper bound. */
static inline bool kspan_tree_is_estimate(const struct kspan_tree *tree)
{
	return tree->too_deep || tree->too_many || tree->crowded || tree->lost || tree->thinned;
}

void kspan_tree_clear(struct kspan_tree *tree);

#endif /* KSPAN_ANALYSIS_TREE_H */
