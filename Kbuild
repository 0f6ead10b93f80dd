# SPDX-License-Identifier: GPL-2.0
ifdef CONFIG_KSPAN_IN_TREE
$(error this kernel's tree has a kspan of its own; set CONFIG_KSPAN and build it there, \
	or take it out with 'kmod/in-tree remove')
endif

obj-m += kmod/
