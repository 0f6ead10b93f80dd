# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # The variables are for the scripts that source this.
#
# What each architecture is called, by whom. The host is x86-64.

# use_architecture NAME: sets $arch and the variables that head the table.
use_architecture()
{
	local other_names

	while read -r arch debian_arch flavour linux_arch triple usual_kernel built_image \
		other_names; do
		[[ " $arch $debian_arch $other_names " != *" $1 "* ]] || return 0
	done <<-'END'
		x86_64	amd64	amd64		x86	x86_64-linux-gnu	6.12	arch/x86/boot/bzImage	x86-64 x86
		arm64	arm64	arm64		arm64	aarch64-linux-gnu	6.12	arch/arm64/boot/Image	aarch64
		armhf	armhf	armmp		arm	arm-linux-gnueabihf	6.12	arch/arm/boot/zImage	arm armv7
		ppc64le	ppc64el	powerpc64le	powerpc	powerpc64le-linux-gnu	6.1	vmlinux			powerpc
		s390x	s390x	s390x		s390	s390x-linux-gnu		6.1	arch/s390/boot/bzImage	s390
	END
	usage_error "unknown architecture '$1'; give x86_64, arm64, armhf, ppc64le or s390x"
}

is_foreign()
{
	[[ $arch != x86_64 ]]
}

# architecture_of CONFIG_FILE
architecture_of()
{
	case $(grep -sE -m1 '^CONFIG_(ARM64|ARM|PPC64|S390)=y' "$1") in
	CONFIG_ARM64=y) echo arm64 ;;
	CONFIG_ARM=y) echo armhf ;;
	CONFIG_PPC64=y) echo ppc64le ;;
	CONFIG_S390=y) echo s390x ;;
	*) echo x86_64 ;;
	esac
}

# kernel_for ARCH [KERNEL]: the name that --arch and --kernel make together.
kernel_for()
(
	use_architecture "$1"
	if is_foreign && [[ ! -d ${2-} ]]; then
		echo "${2:-$usual_kernel}@$arch"
	else
		echo "${2:-$usual_kernel}"
	fi
)

use_architecture x86_64
