"""Projects whose code is also installed elsewhere."""

import subprocess
import sys

from support import rows


def harness(command, line=""):
    """A suite whose command prints its own time, so that no verdict depends on the clock."""
    return (f"build: {line}\n" if line else "") + f"suites:\n  h:\n    harness: {command}\n" + (
        "measure: {instructions: false, processes: 1}\n")


def result(time):
    return f"BenchmarkWork 1 {time} ns/op"


def measure(repo, status=0, **env):
    report = repo.json("run", status=status, env=env)
    return [row["value"] for row in rows(report).values()]


def refusal(repo, **env):
    ended = repo.wick("run", status=2, env=env)
    return ended.stdout + ended.stderr


def install(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
    return folder


def compile_c(source, output, *flags):
    output.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cc", "-xc", "-", "-o", output, *flags], input=source, text=True, check=True)


def compare(repo, *arguments, status, **options):
    done = repo.wick("compare", *arguments, status=status, **options)
    return done.stdout + done.stderr


PYTHON_BENCH = f"""import json
import codec
print(f"{result('{codec.TIME}')}")
"""
PYTHON = f"{sys.executable} -S"

FORBID_PTRACE = """#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
__attribute__((constructor)) static void forbid(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_ptrace, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps});
}
"""
