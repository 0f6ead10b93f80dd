// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the combination that one more tag makes. Like the rest of the hot path, this runs in any
 * context, takes no lock and allocates nothing.
 *
 * A new combination claims a place by its bit, and joins the head of a chain by compare-and-swap.
 * Only combinations.c takes one out, and it frees the place after a grace period.
 */
#include <linux/jhash.h>
#include <linux/kprobes.h>
#include <linux/string.h>
#ifdef CONFIG_DCACHE_WORD_ACCESS
#include <asm/word-at-a-time.h>
#endif

#include "combinations.h"
#include "flight.h"
#include "span.h"

static_assert(KSPAN_TAG_BYTES == 32, "<kspan/stubs.h> checks a name's length by itself");

/* Only its address matters; see <kspan/site.h>. */
int __kspan_tag_mark(const char *value, const struct kernel_param *param)
{
	return __kspan_site_tag(value, param) ?: -EINVAL;
}
EXPORT_SYMBOL_GPL(__kspan_tag_mark);

static u32 hash_tag(const struct kspan_tag_desc *tag, u32 seed)
{
	u32 hash = jhash(tag->name, strlen(tag->name), seed + tag->kind);
	const struct __kspan_symbol *symbol;

	for (symbol = tag->symbols; symbol < tag->symbols + tag->nr_symbols; symbol++)
		if (symbol->name)
			hash = jhash(symbol->name, strlen(symbol->name),
				     jhash(&symbol->value, sizeof(symbol->value), hash));
	return hash;
}

void kspan_tag_identify(struct kspan_tag_desc *tag)
{
	tag->id = (u64)hash_tag(tag, 0) << 32 | hash_tag(tag, GOLDEN_RATIO_32);
}

static __always_inline struct kspan_combination **chain_of(struct kspan_combination **chains,
							   u64 key, u64 digest)
{
	return &chains[(key * GOLDEN_RATIO_32 + digest) * GOLDEN_RATIO_64 >>
		       (64 - KSPAN_CHAIN_BITS)];
}

static __always_inline struct kspan_combination **all_chains(void)
{
	/* The address orders what we read through it. Pairs with kspan_combinations_provide(). */
	return READ_ONCE(kspan_tag_chains);
}

/* A number, or a string that ends in its first word, is its own digest. */
static __always_inline u64 digest_of(const union kspan_tag_value *value)
{
	const u64 *words = value->words;

	return words[0] + rol64(words[1], 17) + rol64(words[2], 31) + rol64(words[3], 47);
}

struct kspan_combination **kspan_combination_chain(const struct kspan_combination *combination)
{
	return chain_of(all_chains(), combination->key, digest_of(&combination->value));
}
NOKPROBE_SYMBOL(kspan_combination_chain);

/* The address orders what we read through it. Pairs with the exchange in publish(). */
#define for_each_in_chain(found, first) \
	for (found = (first); found; found = READ_ONCE(found->next))

static __always_inline struct kspan_combination *search(struct kspan_combination *first,
							const struct kspan_combination *wanted)
{
	struct kspan_combination *found;

	for_each_in_chain(found, first)
		if (found->key == wanted->key &&
		    !memcmp(&found->value, &wanted->value, sizeof(found->value)))
			break;
	return found;
}

unsigned int kspan_combination_path(const struct kspan_combination *last,
				    const struct kspan_combination *path[KSPAN_MAX_TAGS])
{
	const struct kspan_combination *step;
	unsigned int len = 0, i;

	for (step = last; step && len < KSPAN_MAX_TAGS; step = kspan_combination_parent(step))
		path[len++] = step;
	for (i = 0; i < len / 2; i++)
		swap(path[i], path[len - 1 - i]);
	return len;
}
NOKPROBE_SYMBOL(kspan_combination_path);

static struct kspan_combination *claim_place(struct kspan_tag_table *table)
{
	u32 place = READ_ONCE(table->next_place), taken = atomic_read(&table->nr_taken);

	do {
		if (taken > table->mask)
			return NULL;
	} while (!atomic_try_cmpxchg(&table->nr_taken, &taken, taken + 1));
	if (taken == kspan_combinations_high_water(table))
		kspan_combinations_ask_for_care();

	/* The count has promised us one, so this ends. */
	do {
		place = find_next_zero_bit(table->taken, table->mask + 1, place & table->mask);
	} while (place > table->mask || test_and_set_bit(place, table->taken));
	WRITE_ONCE(table->next_place, place + 1);
	return &table->places[place];
}
NOKPROBE_SYMBOL(claim_place);

/* Returns the combination that is in the chain, which is another if that got there first. */
static struct kspan_combination *publish(struct kspan_combination *made)
{
	struct kspan_combination **chain = kspan_combination_chain(made), *first, *found;

	do {
		first = READ_ONCE(*chain);
		found = search(first, made);
		made->next = first;
	} while (!found && cmpxchg(chain, first, made) != first);
	return found ?: made;
}
NOKPROBE_SYMBOL(publish);

/* @wanted has a parent, a tag, a value and their names. Returns NULL if there is no room. */
static struct kspan_combination *make(const struct kspan_combination *wanted)
{
	struct kspan_combination *parent = kspan_combination_parent(wanted), *made, *found = NULL;
	struct kspan_tag_table *table = kspan_tags();

	if (parent && !atomic_inc_unless_negative(&parent->children))
		return NULL;
	made = claim_place(table);
	if (made) {
		u32 id = (kspan_handle_tags(made->handle) & ~table->mask) | (made - table->places);

		do {
			id += table->mask + 1;
		} while (!id || id == KSPAN_TAGS_OTHER);
		made->key = wanted->key;
		made->parent = wanted->parent;
		made->tag = wanted->tag;
		made->handle = (u64)id << 32 | lower_32_bits(wanted->parent);
		made->value = wanted->value;
		made->announced_to = 0;
		made->active_at = jiffies;
		memcpy(made->name, wanted->name, sizeof(made->name));
		memcpy(made->shown, wanted->shown, sizeof(made->shown));
		WRITE_ONCE(made->id, id);
		atomic_set(&made->children, 0);

		found = publish(made);
		if (found == made) {
			/* Its chain before this. Pairs with the acquire in is_leaf(). */
			smp_store_release(&made->is_chained, true);
			return made;
		}
		atomic_set(&made->children, -1);
		WRITE_ONCE(made->id, 0);
		kspan_combination_free_place(made);
	}
	if (parent)
		atomic_dec(&parent->children);
	return found;
}
NOKPROBE_SYMBOL(make);

static void show_value(struct kspan_combination *wanted, const struct kspan_tag_desc *tag)
{
	const s64 number = wanted->value.words[0];
	const char *text = tag->kind == __KSPAN_TAG_TEXT ? wanted->value.text : NULL;
	unsigned int i;

	for (i = 0; i < tag->nr_symbols && !text; i++)
		if (tag->symbols[i].value == number)
			text = tag->symbols[i].name;
	if (tag->kind == __KSPAN_TAG_ERRNO && !number)
		text = "ok";

	if (text)
		strscpy(wanted->shown, text, sizeof(wanted->shown));
	else if (tag->kind == __KSPAN_TAG_ERRNO && number >= -MAX_ERRNO)
		snprintf(wanted->shown, sizeof(wanted->shown), "%pe", ERR_PTR(number));
	else
		snprintf(wanted->shown, sizeof(wanted->shown), "%lld", number);
}
NOKPROBE_SYMBOL(show_value);

static __always_inline u64 remainder_of(u64 handle)
{
	return (u64)KSPAN_TAGS_OTHER << 32 | lower_32_bits(handle);
}

/* Adds the tag in @wanted to @parent. With a @tag, its value is yet to be put into words. */
static u64 extend(u64 parent, struct kspan_combination *wanted, const struct kspan_tag_desc *tag)
{
	const struct kspan_combination *found;

	if (kspan_handle_tags(parent) == KSPAN_TAGS_OTHER || !all_chains())
		return remainder_of(parent);
	wanted->parent = parent;
	wanted->key = parent + wanted->tag;
	found = search(READ_ONCE(*kspan_combination_chain(wanted)), wanted);
	if (!found && atomic_read(&kspan_tags()->nr_taken) <= kspan_tags()->mask) {
		if (tag)
			show_value(wanted, tag);
		found = make(wanted);
	}
	return found ? found->handle : remainder_of(parent);
}
NOKPROBE_SYMBOL(extend);

/* A tag takes the place of an earlier one of its name, so a combination has each name once. */
static u64 add_or_replace(u64 handle, const struct kspan_tag_desc *tag,
			  const union kspan_tag_value *value)
{
	struct kspan_series *series = kspan_series_of_token(lower_32_bits(handle));
	struct kspan_bank __percpu *bank = kspan_series_bank(series);
	const struct kspan_combination *path[KSPAN_MAX_TAGS], *last = NULL;
	struct kspan_combination wanted = { .tag = tag->id, .value = *value };
	unsigned int len, at;

	if (bank == kspan_bank_sink || !(BIT(series->kind) & KSPAN_KINDS_NAMED))
		return handle;
	kspan_series_note_tags(series);
	if (kspan_handle_tags(handle)) {
		last = kspan_combination_of(handle);
		if (!last)
			return remainder_of(handle);
	}

	len = kspan_combination_path(last, path);
	for (at = 0; at < len && strcmp(path[at]->name, tag->name); at++)
		;
	if (at == KSPAN_MAX_TAGS) {
		kspan_local_add(bank->tags_lost, 1);
		return handle;
	}

	strscpy(wanted.name, tag->name, sizeof(wanted.name));
	handle = extend(at < len ? path[at]->parent : handle, &wanted, tag);
	while (++at < len) {
		wanted.tag = path[at]->tag;
		wanted.value = path[at]->value;
		memcpy(wanted.name, path[at]->name, sizeof(wanted.name));
		memcpy(wanted.shown, path[at]->shown, sizeof(wanted.shown));
		handle = extend(handle, &wanted, NULL);
	}
	return handle;
}
NOKPROBE_SYMBOL(add_or_replace);

static noinline u64 finish_listed(u64 handle, u64 origin)
{
	kspan_flight_retag(handle, origin);
	preempt_enable_notrace();
	return handle;
}
NOKPROBE_SYMBOL(finish_listed);

static __always_inline u64 finish(u64 handle, u64 origin)
{
	if (origin & __KSPAN_ORIGIN_TICKET)
		return finish_listed(handle, origin);
	preempt_enable_notrace();
	return handle;
}

static __always_inline u64 tag_slowly(u64 handle, u64 origin, const struct kspan_tag_desc *tag,
				      const union kspan_tag_value *value)
{
	struct kspan_combination **chains = all_chains();
	const struct kspan_combination *found;
	const u64 key = handle + tag->id;

	for_each_in_chain(found,
			  chains ? READ_ONCE(*chain_of(chains, key, digest_of(value))) : NULL)
		if (found->key == key && !memcmp(&found->value, value, sizeof(*value)))
			return finish(found->handle, origin);
	return finish(add_or_replace(handle, tag, value), origin);
}

static noinline u64 tag_new_word(u64 handle, u64 origin, const struct kspan_tag_desc *tag, u64 word)
{
	return tag_slowly(handle, origin, tag, &(union kspan_tag_value){ .words[0] = word });
}
NOKPROBE_SYMBOL(tag_new_word);

/* For a value that lies wholly in its first eight bytes. */
static __always_inline u64 tag_word(u64 handle, u64 origin, const struct kspan_tag_desc *tag,
				    u64 word)
{
	struct kspan_combination **chains = all_chains();
	const struct kspan_combination *found;
	const u64 key = handle + tag->id;

	for_each_in_chain(found, likely(chains) ? READ_ONCE(*chain_of(chains, key, word)) : NULL)
		if (likely(found->key == key && found->value.words[0] == word))
			return finish(found->handle, origin);
	return tag_new_word(handle, origin, tag, word);
}

u64 __kspan_tag_number(u64 handle, u64 origin, const struct kspan_tag_desc *tag, s64 number)
{
	preempt_disable_notrace();
	return tag_word(handle, origin, tag, number);
}
EXPORT_SYMBOL_GPL(__kspan_tag_number);
NOKPROBE_SYMBOL(__kspan_tag_number);

static noinline u64 tag_long_text(u64 handle, u64 origin, const struct kspan_tag_desc *tag,
				  const char *text)
{
	union kspan_tag_value value = {};

	strscpy(value.text, text ?: "(null)", sizeof(value.text));
	return tag_slowly(handle, origin, tag, &value);
}
NOKPROBE_SYMBOL(tag_long_text);

/* Most names of devices fit in a word. Reading past their ends is for the sanitizers to forbid. */
#if defined(CONFIG_DCACHE_WORD_ACCESS) && defined(CONFIG_64BIT) && defined(__LITTLE_ENDIAN) && \
	!defined(CONFIG_KASAN) && !defined(CONFIG_KMSAN)
static __always_inline bool is_one_word(const char *text, u64 *word)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	unsigned long bytes = load_unaligned_zeropad(text), zeros;

	if (!has_zero(bytes, &zeros, &constants))
		return false;
	/* The lowest bit that is set there is the top one of the first NUL. */
	*word = bytes & (zeros ^ (zeros - 1));
	return true;
}
#else
static __always_inline bool is_one_word(const char *text, u64 *word)
{
	return false;
}
#endif

u64 __kspan_tag_text(u64 handle, u64 origin, const struct kspan_tag_desc *tag, const char *text)
{
	u64 word;

	preempt_disable_notrace();
	if (likely(text && is_one_word(text, &word)))
		return tag_word(handle, origin, tag, word);
	return tag_long_text(handle, origin, tag, text);
}
EXPORT_SYMBOL_GPL(__kspan_tag_text);
NOKPROBE_SYMBOL(__kspan_tag_text);

static unsigned int path_of_id(u32 id, const struct kspan_combination *path[KSPAN_MAX_TAGS])
{
	if (!id || id == KSPAN_TAGS_OTHER)
		return 0;
	return kspan_combination_path(kspan_combination_at(id), path);
}

size_t kspan_tags_encode(struct kspan_tags_rec *to, u32 id)
{
	const struct kspan_combination *path[KSPAN_MAX_TAGS];
	unsigned int len = path_of_id(id, path), i;
	size_t bytes = sizeof(*to);

	for (i = 0; i < 2 * len; i++) {
		const char *text = i % 2 ? path[i / 2]->shown : path[i / 2]->name;

		if (to)
			memcpy((void *)to + bytes, text, strlen(text) + 1);
		bytes += strlen(text) + 1;
	}
	if (to) {
		memset((void *)to + bytes, 0, ALIGN(bytes, 8) - bytes);
		*to = (struct kspan_tags_rec){
			{ KSPAN_REC_TAGS, ALIGN(bytes, 8) }, id, sizeof(*to), len
		};
	}
	return ALIGN(bytes, 8);
}

void kspan_tags_format(char *to, u32 id)
{
	const struct kspan_combination *path[KSPAN_MAX_TAGS];
	unsigned int len = path_of_id(id, path), i;
	size_t bytes = 0;

	strscpy(to, id == KSPAN_TAGS_OTHER ? "(other)" : "", KSPAN_TAGS_REC_BYTES);
	for (i = 0; i < len; i++)
		bytes += scnprintf(to + bytes, KSPAN_TAGS_REC_BYTES - bytes, "%s%s=%s",
				   i ? "," : "", path[i]->name, path[i]->shown);
}
