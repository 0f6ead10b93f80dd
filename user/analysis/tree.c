// SPDX-License-Identifier: GPL-2.0
/*
 * Builds the tree from spans that come in reverse order of their ends.
 *
 * Each track has a stack of the spans that may still enclose an earlier one. A new span closes
 * those that do not include it, and becomes a child of the innermost that does. Its time is then
 * taken off that parent's self time.
 */
#include "analysis/tree.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/idmap.h"
#include "core/macros.h"

/* This is twice KSPAN_TREE_TRACKS, so that forgetting half of them forgets none that is open. */
#define MAX_TRACKS	((size_t)2 * KSPAN_TREE_TRACKS)
#define TRACK_BITS	14
#define NODE_BITS	17

_Static_assert(2 * MAX_TRACKS <= 1 << TRACK_BITS && 2 * KSPAN_TREE_NODES <= 1 << NODE_BITS,
	       "the hash tables are at most half full");

/* A span that may hold those still to come. */
struct frame {
	uint64_t begin;
	uint64_t extent;
	uint64_t bare;			/* how much of its start no child has reached */
	struct kspan_node *node;	/* NULL if there was no room */
	bool has_cost;
};

struct track {
	uint64_t key;
	int64_t reach;			/* scratch for forget_tracks() */
	unsigned int depth;
	struct frame frames[KSPAN_TREE_DEPTH];
};

struct kspan_tree_work {
	size_t nr_tracks;
	struct track *tracks[MAX_TRACKS];
	struct track *track_slots[1 << TRACK_BITS];
	struct kspan_node *node_slots[1 << NODE_BITS];
};

static struct track **track_slot(struct kspan_tree_work *work, uint64_t key)
{
	uint32_t at = kspan_key_hash(key, TRACK_BITS);

	while (work->track_slots[at] && work->track_slots[at]->key != key)
		at = (at + 1) % (1U << TRACK_BITS);
	return &work->track_slots[at];
}

static int compare_reach(const void *left, const void *right)
{
	const struct track *a = *(struct track *const *)left, *b = *(struct track *const *)right;

	return (a->reach < b->reach) - (a->reach > b->reach);
}

/* Keeps the half whose outermost spans began earliest. */
static void forget_tracks(struct kspan_tree *tree, uint64_t now)
{
	struct kspan_tree_work *work = tree->work;

	for (size_t i = 0; i < work->nr_tracks; i++) {
		struct track *track = work->tracks[i];

		track->reach = track->depth ? (int64_t)(now - track->frames[0].begin) : INT64_MIN;
	}
	qsort(work->tracks, work->nr_tracks, sizeof(void *), compare_reach);
	tree->crowded |= work->tracks[KSPAN_TREE_TRACKS]->reach >= 0;
	while (work->nr_tracks > KSPAN_TREE_TRACKS)
		free(work->tracks[--work->nr_tracks]);

	memset(work->track_slots, 0, sizeof(work->track_slots));
	for (size_t i = 0; i < work->nr_tracks; i++)
		*track_slot(work, work->tracks[i]->key) = work->tracks[i];
}

static kspan_rare struct track *add_track(struct kspan_tree *tree, uint64_t key, uint64_t now)
{
	struct kspan_tree_work *work = tree->work;
	struct track *track;

	if (work->nr_tracks == MAX_TRACKS)
		forget_tracks(tree, now);
	track = malloc(sizeof(*track));
	if (!track)
		return NULL;
	track->key = key;
	track->depth = 0;
	work->tracks[work->nr_tracks++] = track;
	*track_slot(work, key) = track;
	return track;
}

static inline struct track *get_track(struct kspan_tree *tree, const struct kspan_span *span)
{
	const uint64_t key = kspan_track_of(&span->writer);

	return *track_slot(tree->work, key) ?: add_track(tree, key, kspan_span_end(span));
}

static kspan_rare struct kspan_node *add_node(struct kspan_tree *tree, struct kspan_node *parent,
					      const struct kspan_site_info *site, uint8_t context)
{
	if (tree->nr_nodes == KSPAN_TREE_NODES)
		return NULL;
	tree->nodes[tree->nr_nodes] = (struct kspan_node){
		.site = site,
		.parent = parent,
		.context = context,
		.depth = parent ? parent->depth + 1 : 0,
	};
	return &tree->nodes[tree->nr_nodes++];
}

/* NULL if there is no room. */
static inline struct kspan_node *get_node(struct kspan_tree *tree, struct kspan_node *parent,
					  const struct kspan_site_info *site, uint8_t context)
{
	uint32_t at = kspan_key_hash(((uint64_t)(uintptr_t)parent << 24) + context +
				     (uint64_t)site->id * 4, NODE_BITS);
	struct kspan_node **slots = tree->work->node_slots;

	for (; slots[at]; at = (at + 1) % (1U << NODE_BITS))
		if (slots[at]->site == site && slots[at]->parent == parent &&
		    slots[at]->context == context)
			return slots[at];
	slots[at] = add_node(tree, parent, site, context);
	return slots[at];
}

/* Closes the spans that do not hold @span, and returns the innermost that does, or NULL. */
static inline struct frame *unwind(struct track *track, const struct kspan_span *span)
{
	for (; track->depth; track->depth--) {
		struct frame *top = &track->frames[track->depth - 1];
		const uint64_t from = span->begin - top->begin;

		if (from <= top->extent && span->extent <= top->extent - from)
			return top;
	}
	return NULL;
}

/* Where siblings overlap, the time comes off their parent only once. */
static inline void cover(const struct kspan_tree *tree, struct frame *parent,
			 const struct kspan_site_info *site, const struct kspan_span *span)
{
	uint64_t from = span->begin - parent->begin, to = from + span->extent;

	if (!parent->node || from >= parent->bare)
		return;
	if (to > parent->bare)
		to = parent->bare;
	parent->bare = from;
	kspan_u128_decrease(&parent->node->self_cycles, to - from);
	if (!parent->has_cost)
		return;
	parent->node->refund += span->nested_cost;
	/* A stage shares its readings with its neighbours, and so has no floor. */
	if (!kspan_site_is_stage(site))
		parent->node->refund += tree->floor_cycles << KSPAN_COST_SHIFT;
}

static kspan_rare int prepare(struct kspan_tree *tree)
{
	if (!tree->nodes)
		tree->nodes = calloc(KSPAN_TREE_NODES, sizeof(*tree->nodes));
	if (tree->nodes)
		tree->work = calloc(1, sizeof(*tree->work));
	return tree->work ? 0 : -ENOMEM;
}

/* Opens a frame for the span, and counts it. Returns false if there was no room for either. */
static inline bool count(struct kspan_tree *tree, struct track *track, const struct frame *parent,
			 const struct kspan_site_info *site, const struct kspan_span *span)
{
	struct kspan_node *node = NULL;

	if (track->depth == KSPAN_TREE_DEPTH) {
		tree->too_deep++;
		return false;
	}
	if (!parent || parent->node)
		node = get_node(tree, parent ? parent->node : NULL, site, span->writer.context);
	track->frames[track->depth++] =
		(struct frame){ span->begin, span->extent, span->extent, node, span->nested_cost };
	if (!node) {
		tree->too_many++;
		return false;
	}
	if (tree->placed)
		tree->placed(tree->placed_self, node - tree->nodes, span);
	node->count++;
	node->cost += span->nested_cost;
	kspan_u128_increase(&node->total_cycles, span->cycles);
	kspan_u128_increase(&node->self_cycles, span->cycles);
	return true;
}

int kspan_tree_add(struct kspan_tree *tree, const struct kspan_site_info *site,
		   const struct kspan_span *span, bool counted)
{
	struct frame *parent;
	struct track *track;

	if (!kspan_site_nests(site))
		return 0;
	track = tree->work || !prepare(tree) ? get_track(tree, span) : NULL;
	if (!track)
		return -ENOMEM;

	parent = unwind(track, span);
	if ((!counted || count(tree, track, parent, site, span)) && parent)
		cover(tree, parent, site, span);
	return 0;
}

static int compare_nodes(const void *left, const void *right)
{
	const struct kspan_node *a = *(struct kspan_node *const *)left;
	const struct kspan_node *b = *(struct kspan_node *const *)right;
	int order = kspan_u128_compare(b->net_cycles, a->net_cycles);

	if (!order)
		order = kspan_site_compare_name(a->site, b->site);
	return order ? order : a->context - b->context;
}

static void free_work(struct kspan_tree *tree)
{
	for (size_t i = 0; tree->work && i < tree->work->nr_tracks; i++)
		free(tree->work->tracks[i]);
	free(tree->work);
	tree->work = NULL;
}

/* Its children come later in the array, and must have been settled. */
static void settle(struct kspan_node *node)
{
	const uint64_t refund = node->refund < node->cost ? node->refund : node->cost;

	node->net_cycles = kspan_u128_sub(node->total_cycles, kspan_cost_cycles(node->cost));
	node->self_cycles = kspan_u128_sub(node->self_cycles,
					   kspan_cost_cycles(node->cost - refund));
	if (kspan_u128_compare(node->self_cycles, node->net_cycles) > 0)
		node->self_cycles = node->net_cycles;
	node->width = kspan_u128_add(node->width, node->self_cycles);
	if (kspan_u128_compare(node->width, node->net_cycles) < 0 || !node->cost)
		node->width = node->net_cycles;
	if (node->parent)
		node->parent->width = kspan_u128_add(node->parent->width, node->width);
}

int kspan_tree_finish(struct kspan_tree *tree)
{
	struct kspan_node **sorted;

	free_work(tree);
	sorted = calloc(tree->nr_nodes + 1, sizeof(void *));
	if (!sorted)
		return -ENOMEM;
	for (size_t i = tree->nr_nodes; i--;) {
		settle(&tree->nodes[i]);
		sorted[i] = &tree->nodes[i];
	}
	qsort(sorted, tree->nr_nodes, sizeof(void *), compare_nodes);
	for (size_t i = tree->nr_nodes; i--;) {
		struct kspan_node *node = sorted[i];
		struct kspan_node **head = node->parent ? &node->parent->child : &tree->first;

		node->next = *head;
		*head = node;
	}
	free(sorted);
	return 0;
}

const struct kspan_node *kspan_tree_next(const struct kspan_node *node)
{
	if (node->child)
		return node->child;
	while (node && !node->next)
		node = node->parent;
	return node ? node->next : NULL;
}

void kspan_tree_clear(struct kspan_tree *tree)
{
	free_work(tree);
	free(tree->nodes);
	*tree = (struct kspan_tree){ 0 };
}

/* A span that is not selected is not in the tree at all, so its time is its parent's own. */
static kspan_flat int take_spans(void *self, const struct kspan_event *spans, size_t len)
{
	struct kspan_tree *tree = self;
	const struct kspan_input *input = tree->input;

	for (const struct kspan_event *event = spans; event < spans + len; event++) {
		const struct kspan_span *span = &event->span;
		const struct kspan_entry *entry;

		entry = kspan_idmap_get(&input->summary.by_id, span->site);
		if (entry && kspan_input_admits(input, span) &&
		    kspan_tree_add(tree, entry->site, span,
				   kspan_input_in_window(input, kspan_span_end(span))))
			return -ENOMEM;
	}
	return 0;
}

static int begin(void *self)
{
	struct kspan_tree *tree = self;

	tree->floor_cycles = tree->input->info->clock.floor_cycles;
	return 0;
}

static int finish(void *self)
{
	struct kspan_tree *tree = self;

	tree->lost = tree->input->lost_by_the_end;
	tree->thinned = kspan_filter_thins(&tree->input->info->filter);
	return kspan_tree_finish(tree);
}

void kspan_tree_attach(struct kspan_tree *tree, struct kspan_input *input)
{
	tree->input = input;
	kspan_input_add(input, (struct kspan_listener){
		KSPAN_SWEEP_BACKWARD, tree, .begin = begin, .take_spans = take_spans, .end = finish
	});
}
