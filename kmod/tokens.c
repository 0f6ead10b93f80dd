// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "memory.h"
#include "tokens.h"

#define FIRST_ROOM 256

struct kspan_tokens __rcu *kspan_tokens __read_mostly;
static u32 nr_given;

/* They begin far from 0, so that a stray small number is not a token. */
static u32 last_token = 0xb5d29e47;

static struct kspan_tokens *new_table(u32 room)
{
	struct kspan_tokens *tokens = kspan_zalloc_gently(struct_size(tokens, series, room));

	if (tokens)
		tokens->mask = room - 1;
	return tokens;
}

int kspan_tokens_init(void)
{
	RCU_INIT_POINTER(kspan_tokens, new_table(FIRST_ROOM));
	return rcu_access_pointer(kspan_tokens) ? 0 : -ENOMEM;
}

void kspan_tokens_exit(void)
{
	kvfree(rcu_dereference_raw(kspan_tokens));
}

/* Tokens that differ in their low bits still do so with one bit more. */
static int grow(struct kspan_tokens *old)
{
	struct kspan_tokens *grown = new_table(2 * (old->mask + 1));
	u32 i;

	if (!grown)
		return -ENOMEM;
	for (i = 0; i <= old->mask; i++)
		if (old->series[i])
			grown->series[old->series[i]->token & grown->mask] = old->series[i];
	rcu_assign_pointer(kspan_tokens, grown);
	synchronize_rcu();
	kvfree(old);
	return 0;
}

int kspan_token_give(struct kspan_series *series)
{
	struct kspan_tokens *tokens = rcu_dereference_raw(kspan_tokens);

	if (nr_given > tokens->mask / 2 && grow(tokens))
		return -ENOMEM;
	tokens = rcu_dereference_raw(kspan_tokens);
	do {
		series->token = ++last_token;
	} while (!series->token || tokens->series[series->token & tokens->mask]);
	/* The token before the series' address. Pairs with kspan_series_of_token(). */
	smp_store_release(&tokens->series[series->token & tokens->mask], series);
	nr_given++;
	return 0;
}

void kspan_token_take_back(const struct kspan_series *series)
{
	struct kspan_tokens *tokens = rcu_dereference_raw(kspan_tokens);

	WRITE_ONCE(tokens->series[series->token & tokens->mask], NULL);
	nr_given--;
}
