#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Bash completion of the module's live names. cli:completion has the rest.

# shellcheck disable=SC2119 # reload needs no parameters here.
# shellcheck source=selftests/kernel/guest.sh
. "$KSPAN_ROOT/selftests/kernel/guest.sh"
# shellcheck source=selftests/tools/keyboard.sh
. "$KSPAN_ROOT/selftests/tools/keyboard.sh"

completes_live_names()
{
	reload
	expect_typed "kspan stat ksp$tab:fin$tab--func recu$tab" \
		kspan stat 'kspan_test:fine print' --func recurse
}

a_hostile_label_selects_its_site()
{
	local selector='kspan_test:=a: "b", \\ café??[2J?'

	reload
	expect_typed "kspan list kspan_test:=$tab" kspan list "$selector"
	run kspan list "$selector" --json
	expect_json '[.sites[].function] == ["hostile"]'
}

offers_only_modules_without_root()
{
	reload
	install -m 755 "$(command -v kspan)" real
	cat >kspan <<-'EOF'
		#!/bin/sh
		exec setpriv --reuid=65534 --regid=65534 --clear-groups ./real "$@"
	EOF
	chmod +x kspan
	expect_typed "./kspan stat ksp$tab:fin$tab" ./kspan stat kspan_test:fin
}

never_loads_the_module()
{
	unload_ours
	printf '#!/bin/sh\ntouch %q/asked\nexit 1\n' "$PWD" >modprobe
	chmod +x modprobe
	PATH=$PWD:$PATH

	expect_typed "kspan stat ksp$tab" kspan stat ksp
	expect_eq "$(ls)" modprobe
	run kspan list
	expect_eq "$(ls)" $'asked\nmodprobe' "what the tool does by itself"
}

check "Tab completes live names" completes_live_names
check "a hostile label selects its site" a_hostile_label_selects_its_site
check "Tab offers only modules without root" offers_only_modules_without_root
check "Tab never loads the module" never_loads_the_module
finish
