#include "sampler.h"

enum { DEEPEST_STACK = 128 };

struct unwinding {
    FILE *out;
    Dwfl *unwinder;
    unsigned depth;
};

/* A program's own file says how to unwind it. */
static int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                             const char *file, const char *link, GElf_Word checksum, char **found) {
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
        (void)found;
    return -1;
}

static int write_frame(Dwfl_Frame *frame, void *context) {
    struct unwinding *unwinding = context;
    Dwarf_Addr address, end = 0, bias;
    bool is_interrupted;
    if (!dwfl_frame_pc(frame, &address, &is_interrupted))
        return DWARF_CB_ABORT;
    /* A return address may already belong to the next line. */
    address -= !is_interrupted;
    Dwfl_Module *module = dwfl_addrmodule(unwinding->unwinder, address);
    const char *path = dwfl_module_info(module, NULL, NULL, &end, NULL, NULL, NULL, NULL);
    /* Code that was made at run time, and the kernel's, count towards their caller. */
    if (address < end && *path == '/' && dwfl_module_getelf(module, &bias))
        fputs(frames_at(path, address - bias), unwinding->out);
    return ++unwinding->depth < DEEPEST_STACK ? DWARF_CB_OK : DWARF_CB_ABORT;
}

void stack_write(FILE *out, Dwfl **unwinder, pid_t process, pid_t thread) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_no_debuginfo};
    if (!*unwinder)
        *unwinder = checked(dwfl_begin(&callbacks));
    /* Libraries come and go. Those that stayed keep what has been read of them. */
    dwfl_report_begin(*unwinder);
    bool is_mapped = dwfl_linux_proc_report(*unwinder, process) == 0;
    if (dwfl_report_end(*unwinder, NULL, NULL) != 0 || !is_mapped ||
        (dwfl_pid(*unwinder) < 0 && dwfl_linux_proc_attach(*unwinder, process, true) != 0))
        return;
    /* Many stacks end in an error, and the frames before it are good. */
    dwfl_getthread_frames(*unwinder, thread, write_frame, &(struct unwinding){out, *unwinder, 0});
}
