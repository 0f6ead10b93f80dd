/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the sites of built-in code, and those of a module from its load to its unload. */
#ifndef KSPAN_KMOD_SITE_H
#define KSPAN_KMOD_SITE_H

int kspan_sites_init(void);
void kspan_sites_exit(void);

#endif /* KSPAN_KMOD_SITE_H */
