# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # common.sh comes first.
#
# Fetching packages from any of Debian's suites, for the architecture in $arch. Each suite has
# an apt state of its own in the cache. Only the mirror and the network settings are this
# machine's, so its sources, lists and installed packages never change.

# suite_of VERSION: the suite that has that Linux, such as 6.12, newest or 7.3.
suite_of()
{
	case ${1%-rt} in
	6.1 | 6.12) echo bookworm ;;
	sid) echo sid ;;
	*) echo stable-backports ;;
	esac
}

# mirror LABEL: where this machine gets the archive "Debian" or "Debian-Security", if it does.
mirror()
{
	# shellcheck disable=SC2016 # For apt to expand.
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" | sed -n 1p
}

# sources_for SUITE: the lines of its sources.list.
sources_for()
{
	local options='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]' main security

	command -v apt-get >/dev/null || die "fetching from Debian's $1 needs apt; see testing.rst"
	main=$(mirror Debian)
	[[ -n $main ]] || die "apt knows no mirror of Debian; run 'sudo apt-get update'"
	security=$(mirror Debian-Security)

	echo "deb $options $main $1 main"
	case $1 in
	sid) ;;
	*-backports) echo "deb $options $main ${1%-backports} main" ;;
	# Debian's own mirrors keep the security archive beside the main one.
	*) echo "deb $options ${security:-${main%/}-security} $1-security main" ;;
	esac
}

# update_lists SUITE STATE: at most once a day, since mirrors drop a superseded package.
update_lists()
(
	lock "apt-${2##*/}"
	mkdir -p "$2"/{lists/partial,empty}
	[[ -z $(find "$2" -maxdepth 1 -name updated -mtime -1) ]] || exit 0

	sources_for "$1" >"$2/sources.list"
	# This machine's hooks would tidy its own directories, and its pins name its own suites.
	cat >"$2/apt.conf" <<-END
		#clear APT::Update;
		#clear APT::Default-Release;
		#clear APT::Architectures;
		APT::Architecture "$debian_arch";
		APT::Architectures "$debian_arch";
		APT::Sandbox::User "$(id -un)";
		Acquire::AllowReleaseInfoChange "true";
		Acquire::Languages "none";
		Debug::NoLocking "true";
		Dir::Cache "$2";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Etc::Preferences "/dev/null";
		Dir::Etc::PreferencesParts "$2/empty";
		Dir::Etc::SourceList "$2/sources.list";
		Dir::Etc::SourceParts "$2/empty";
		Dir::State "$2";
		Dir::State::Status "/dev/null";
	END
	if ! apt-get -q -c "$2/apt.conf" update --error-on=any &>"$2/log"; then
		grep '^E:' "$2/log" >&2 || true
		die "cannot read Debian's $1; check the network, and that your mirror has that suite"
	fi
	touch "$2/updated"
)

# apt_in SUITE get|cache ARGUMENT...
apt_in()
{
	local state=$cache/apt/$1-$arch

	update_lists "$1" "$state" && "apt-$2" -c "$state/apt.conf" "${@:3}"
}

# dependencies SUITE PACKAGE REGEX
dependencies()
{
	apt_in "$1" cache depends "$2" | awk -v want="$3" '$1 ~ /Depends:$/ && $2 ~ want { print $2 }'
}

# fetch SUITE DIR APT_GET_ARGUMENT...
fetch()
{
	local log

	mkdir -p "$2/partial"
	log=$(cd "$2" && apt_in "$1" get -q -o "Dir::Cache::Archives=$2" "${@:3}" 2>&1) && return
	grep -E '^(E|[^ ]*selftests/[^ ]*):' <<<"$log" >&2 || true
	die "cannot download from Debian's $1; check the network, or delete $cache/apt"
}

# download SUITE DIR PACKAGE...: leave those packages in DIR.
download()
{
	fetch "$1" "$2" download "${@:3}"
}

# download_all SUITE DIR PACKAGE...: likewise, with all that they depend on.
download_all()
{
	fetch "$1" "$2" install -y --download-only --no-install-recommends "${@:3}"
}

# unpack_debs DIR: unpack the packages in DIR/debs into DIR, with /usr merged, and delete them.
unpack_debs()
{
	local name deb

	for name in bin sbin lib lib64; do
		mkdir -p "$1/usr/$name"
		ln -s "usr/$name" "$1/$name"
	done
	for deb in "$1"/debs/*.deb; do
		dpkg --fsys-tarfile "$deb" | tar -x -C "$1" --keep-directory-symlink \
			--no-same-owner --exclude=./usr/share/{doc,man,locale}
	done
	rm -r "$1/debs"
}
