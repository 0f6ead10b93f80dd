/* SPDX-License-Identifier: GPL-2.0 */
/* The verdicts on budgets. */
#ifndef KSPAN_RENDER_BUDGET_H
#define KSPAN_RENDER_BUDGET_H

#include "analysis/budget.h"
#include "render/json.h"
#include "render/view.h"

void kspan_budgets_text(const struct kspan_view *view, const struct kspan_budgets *budgets);

/* The member "budgets". */
void kspan_budgets_json(struct kspan_json *json, const struct kspan_budgets *budgets);

/* A whole KTAP document, with a case for each. */
void kspan_budgets_tap(FILE *out, const struct kspan_budgets *budgets);

#endif /* KSPAN_RENDER_BUDGET_H */
