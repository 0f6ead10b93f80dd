// SPDX-License-Identifier: GPL-2.0
/* Runs a KVM guest on arm64 that spins for ever, and prints a line as it starts. */
#include <err.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define BRANCH_TO_SELF 0x14000000

static int must(int result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

#define REQUEST(fd, name, argument) must(ioctl(fd, name, argument), #name)

int main(void)
{
	int kvm = must(open("/dev/kvm", O_RDWR), "/dev/kvm"), vm = REQUEST(kvm, KVM_CREATE_VM, 0);
	uint32_t *code = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kvm_userspace_memory_region memory = {
		.memory_size = getpagesize(),
		.userspace_addr = (uintptr_t)code,
	};
	int cpu = REQUEST(vm, KVM_CREATE_VCPU, 0);
	struct kvm_vcpu_init init;

	/* A CPU starts at address 0. */
	*code = BRANCH_TO_SELF;
	REQUEST(vm, KVM_SET_USER_MEMORY_REGION, &memory);
	REQUEST(vm, KVM_ARM_PREFERRED_TARGET, &init);
	REQUEST(cpu, KVM_ARM_VCPU_INIT, &init);
	must(write(STDOUT_FILENO, "\n", 1), "stdout");
	REQUEST(cpu, KVM_RUN, 0);
	errx(1, "the guest stopped");
}
