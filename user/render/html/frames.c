// SPDX-License-Identifier: GPL-2.0
/* The flame graph's data: the widest nodes of the tree, under a root for each context. */
#include "render/html/report.h"

/* Frames wider than @cycles are kept, and the first @ties that are just as wide. */
struct cutoff {
	uint64_t cycles;
	size_t ties;
};

static uint64_t width_of(const struct kspan_node *node)
{
	return kspan_u128_to_u64(node->net_cycles);
}

static size_t count_wider(const struct kspan_tree *tree, uint64_t cycles)
{
	size_t count = 0;

	for (const struct kspan_node *node = tree->first; node; node = kspan_tree_next(node))
		count += width_of(node) > cycles;
	return count;
}

static struct cutoff find_cutoff(const struct kspan_tree *tree)
{
	uint64_t low = 0, high = UINT64_MAX;

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;

		if (count_wider(tree, middle) > KSPAN_HTML_FRAMES)
			low = middle + 1;
		else
			high = middle;
	}
	return (struct cutoff){ low, KSPAN_HTML_FRAMES - count_wider(tree, low) };
}

static void end_frame(struct kspan_html_writer *writer, unsigned int depth,
		      const struct kspan_node *node)
{
	kspan_json_u64(&writer->json, "depth", depth);
	kspan_json_u64(&writer->json, "count", node->count);
	kspan_html_time(writer, "total", node->net_cycles);
	kspan_html_time(writer, "self", node->self_cycles);
	kspan_json_end_object(&writer->json);
}

/* Returns how many it left out. */
static size_t put_context(struct kspan_html_writer *writer, struct kspan_html *html,
			  uint8_t context, struct cutoff *cutoff)
{
	const struct kspan_node *first = html->tree.first, *node;
	unsigned int reach = 0;		/* the greatest depth whose parent was kept */
	struct kspan_node root = { 0 };
	size_t left_out = 0;

	for (node = first; node; node = node->next) {
		if (node->context != context)
			continue;
		root.count += node->count;
		root.net_cycles = kspan_u128_add(root.net_cycles, node->net_cycles);
	}
	if (!root.count)
		return 0;
	kspan_json_begin_object(&writer->json, NULL);
	kspan_json_string(&writer->json, "site", kspan_context_name(context));
	end_frame(writer, 0, &root);

	for (node = first; node; node = kspan_tree_next(node)) {
		bool is_tie = width_of(node) == cutoff->cycles && cutoff->ties;

		if (node->context != context)
			continue;
		if (node->depth > reach || (width_of(node) <= cutoff->cycles && !is_tie)) {
			reach = node->depth < reach ? node->depth : reach;
			left_out++;
			continue;
		}
		cutoff->ties -= is_tie;
		reach = node->depth + 1;
		kspan_json_begin_object(&writer->json, NULL);
		kspan_html_mention(writer, html, node->site->id);
		kspan_json_u64(&writer->json, "node", node - html->tree.nodes);
		end_frame(writer, reach, node);
	}
	return left_out;
}

void kspan_html_frames(struct kspan_html_writer *writer, struct kspan_html *html)
{
	struct cutoff cutoff = find_cutoff(&html->tree);
	size_t left_out = 0;

	kspan_json_begin_array(&writer->json, "frames");
	for (unsigned int context = 0; context <= UINT8_MAX; context++)
		left_out += put_context(writer, html, context, &cutoff);
	kspan_json_end_array(&writer->json);
	kspan_json_u64(&writer->json, "frames_left_out", left_out);
}
