/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A timer that has a name can outlive its driver, or hold garbage, so it has no pointer to its
 * series. It has a token, which is looked up here. A series keeps one token until it is freed.
 */
#ifndef KSPAN_KMOD_TOKENS_H
#define KSPAN_KMOD_TOKENS_H

#include "series.h"

/* Tokens are chosen so that no two share their low bits, and so a lookup is one load. */
struct kspan_tokens {
	u32 mask;
	struct kspan_series *series[];
};

extern struct kspan_tokens __rcu *kspan_tokens;

/* Context: Preemption disabled, or kspan_lock held. */
static __always_inline struct kspan_series *kspan_series_of_token(u32 token)
{
	const struct kspan_tokens *tokens = rcu_dereference_raw(kspan_tokens);
	/* The address orders what we read through it. Pairs with kspan_token_give(). */
	struct kspan_series *series = READ_ONCE(tokens->series[token & tokens->mask]);

	return likely(series && series->token == token) ? series : NULL;
}

int kspan_tokens_init(void);
void kspan_tokens_exit(void);

/* These need kspan_lock. After the second, a grace period must pass before @series is freed. */
int kspan_token_give(struct kspan_series *series);
void kspan_token_take_back(const struct kspan_series *series);

#endif /* KSPAN_KMOD_TOKENS_H */
