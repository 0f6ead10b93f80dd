# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # common.sh comes first.
#
# A throw-away Debian, for tests that install things. It is in $debian.

# enter_namespaces ARGUMENT...: run this script again as root, where no mount or process of its
# outlives it. An ordinary user needs a range in /etc/subuid, which adduser gives.
enter_namespaces()
{
	local -a user=()

	(($$ != 1)) || return 0
	need scratch debootstrap git newuidmap
	((EUID == 0)) || user=(--map-root-user --map-auto)
	exec unshare "${user[@]}" --mount --pid --kill-child --mount-proc "$0" "$@"
}

in_root()
{
	env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 \
		DEBIAN_FRONTEND=noninteractive "${proxies[@]}" chroot "$debian" bash -ec "$*"
}

remove_root()
{
	# Were a mount left, rm would find this machine's files in it.
	! mountpoint -q "$debian" || umount --lazy "$debian" || exit
	rm -rf --one-file-system "$debian"
}

# make_root SUITE PACKAGE...: a minimal system, with those and nothing that they only recommend.
make_root()
{
	local sources dir

	sources=$(sources_for "$1")
	mapfile -t proxies < <(env | grep -iE '^(https?|no)_proxy=')
	mkdir -p "$cache/scratch"
	debian=$(mktemp -d -p "$cache/scratch")
	chmod 755 "$debian"
	trap remove_root EXIT

	say "making a root of Debian's $1 in $debian"
	# In a container debootstrap does without device nodes, which a user cannot make.
	quietly env container=lxc debootstrap --variant=minbase "${1%-backports}" "$debian" \
		"$(mirror Debian)"
	mount --bind "$debian" "$debian"
	for dir in dev sys proc; do
		mount --rbind "/$dir" "$debian/$dir"
	done
	cp /etc/hosts "$debian/etc"
	echo "$sources" >"$debian/etc/apt/sources.list"
	apt-config dump | grep -iE '^Acquire::(Check-|https?::Proxy)' \
		>"$debian/etc/apt/apt.conf.d/host" || true
	echo force-unsafe-io >"$debian/etc/dpkg/dpkg.cfg.d/scratch"
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$debian/usr/sbin/policy-rc.d"
	quietly in_root "apt-get update; apt-get install -y --no-install-recommends ${*:2}"
}

# clone_into DIR: this checkout's last commit, by a URL.
clone_into()
{
	git clone -q --bare --no-local "$root" "$debian/srv/kspan.git"
	in_root "git clone -q file:///srv/kspan.git $1"
}

quietly()
{
	local log

	log=$("$@" 2>&1 </dev/null) && return
	tail -n 20 <<<"$log" >&2
	die "'$*' failed; see the messages above"
}
