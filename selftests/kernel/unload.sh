# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# unload_ours [MODULE_TO_KEEP]: every module from outside the kernel's tree, newest first.
unload_ours()
{
	local name rest

	while read -r name rest; do
		[[ $rest != *\(*O*\) || $name == "${1-}" ]] || rmmod "$name" || return
	done <<<"$(</proc/modules)"
}
