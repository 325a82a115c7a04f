#include "calls.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#if defined __x86_64__
#define NATIVE AUDIT_ARCH_X86_64
#elif defined __aarch64__
#define NATIVE AUDIT_ARCH_AARCH64
#endif

#define NONE NO_ARGUMENT

static const struct call calls[] = {
#ifdef NATIVE
    {NATIVE, SYS_openat, OPENS, 0, 1, 2},
    {NATIVE, SYS_openat2, OPENS, 0, 1, NONE},
    {NATIVE, SYS_execve, EXECUTES, NONE, 0, NONE},
    {NATIVE, SYS_execveat, EXECUTES, 0, 1, NONE},
    {NATIVE, SYS_newfstatat, LOOKS, 0, 1, 3},
    {NATIVE, SYS_statx, LOOKS, 0, 1, 2},
    {NATIVE, SYS_faccessat, LOOKS, 0, 1, NONE},
    {NATIVE, SYS_faccessat2, LOOKS, 0, 1, NONE},
    {NATIVE, SYS_readlinkat, LOOKS, 0, 1, NONE},
    {NATIVE, SYS_renameat, REPLACES, 2, 3, NONE},
    {NATIVE, SYS_renameat2, REPLACES, 2, 3, NONE},
    {NATIVE, SYS_mmap, MAPS, 4, NONE, 2},
    {NATIVE, SYS_connect, CONNECTS, NONE, NONE, NONE},
    {NATIVE, SYS_listen, LISTENS, NONE, NONE, NONE},
    {NATIVE, SYS_unlinkat, REMOVES, 0, 1, NONE},
    {NATIVE, SYS_truncate, SHORTENS, NONE, 0, NONE},
    {NATIVE, SYS_ftruncate, SHORTENS, 0, NONE, NONE},
    {NATIVE, SYS_fallocate, SHORTENS, 0, NONE, NONE},
    {NATIVE, SYS_mkdirat, MAKES_FOLDER, 0, 1, NONE},
#endif
#ifdef __x86_64__
    {NATIVE, SYS_open, OPENS, NONE, 0, 1},
    {NATIVE, SYS_stat, LOOKS, NONE, 0, NONE},
    {NATIVE, SYS_lstat, LOOKS, NONE, 0, NONE},
    {NATIVE, SYS_access, LOOKS, NONE, 0, NONE},
    {NATIVE, SYS_readlink, LOOKS, NONE, 0, NONE},
    {NATIVE, SYS_rename, REPLACES, NONE, 1, NONE},
    {NATIVE, SYS_creat, CREATES, NONE, 0, NONE},
    {NATIVE, SYS_unlink, REMOVES, NONE, 0, NONE},
    {NATIVE, SYS_rmdir, REMOVES, NONE, 0, NONE},
    {NATIVE, SYS_mkdir, MAKES_FOLDER, NONE, 0, NONE},
#endif
    /* open, openat and execve, for -m32. */
    {AUDIT_ARCH_I386, 5, OPENS, NONE, 0, 1},
    {AUDIT_ARCH_I386, 295, OPENS, 0, 1, 2},
    {AUDIT_ARCH_I386, 11, EXECUTES, NONE, 0, NONE},
};

enum { CALL_COUNT = sizeof calls / sizeof *calls, STEPS = 7, FIRST_DATUM = 0x7700 };

#define LOAD(offset) ((struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset))
#define JUMP(test, value, yes, no) \
    ((struct sock_filter)BPF_JUMP(BPF_JMP | (test) | BPF_K, value, yes, no))
#define RETURN(action) ((struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action))

bool calls_filter(bool with_maps, bool with_changes) {
    struct sock_filter steps[STEPS * CALL_COUNT + 1], *step = steps;
    for (unsigned i = 0; i < CALL_COUNT; i++) {
        const struct call *call = &calls[i];
        if ((call->purpose == MAPS && !with_maps) || (call->purpose >= REMOVES && !with_changes))
            continue;
        bool has_condition = call->purpose != OPENS && call->flags != NONE;
        unsigned char rest = has_condition ? 3 : 1;
        *step++ = LOAD(offsetof(struct seccomp_data, nr));
        *step++ = JUMP(BPF_JEQ, call->number, 0, rest + 2);
        *step++ = LOAD(offsetof(struct seccomp_data, arch));
        *step++ = JUMP(BPF_JEQ, call->architecture, 0, rest);
        /* Only code is of interest among maps, and fstat names no file. */
        if (has_condition) {
            *step++ = LOAD(offsetof(struct seccomp_data, args) + call->flags * sizeof(__u64));
            *step++ = call->purpose == MAPS ? JUMP(BPF_JSET, PROT_EXEC, 0, 1)
                                            : JUMP(BPF_JSET, AT_EMPTY_PATH, 1, 0);
        }
        *step++ = RETURN(SECCOMP_RET_TRACE | (FIRST_DATUM + i));
    }
    *step++ = RETURN(SECCOMP_RET_ALLOW);
    struct sock_fprog program = {(unsigned short)(step - steps), steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

const struct call *calls_find(unsigned datum) {
    return datum - FIRST_DATUM < CALL_COUNT ? &calls[datum - FIRST_DATUM] : NULL;
}

bool call_is_obscure(const struct call *call) {
    return call->architecture == AUDIT_ARCH_I386 || (call->purpose == OPENS && call->flags == NONE);
}
