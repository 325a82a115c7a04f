#include "runner/survey/flow.h"

#include "runner/survey/x86.h"

enum { MOST_STEPS = 256 };
/* Sets of registers: rsp and rbp; rbx, rbp and r12 to r15. */
enum { STACK = 0x0030, SAVED_BY_CALLEE = 0xf028 };

/* An instruction that is reached while those registers hold the address. */
struct visit {
    size_t at;
    unsigned holders;
};

struct walk {
    struct visit visits[MOST_STEPS];
    size_t count;
};

/* False if the walk gets too long. */
static bool plan_visit(struct walk *walk, size_t at, unsigned holders) {
    for (size_t i = 0; holders && i < walk->count; i++)
        if (walk->visits[i].at == at)
            holders &= ~walk->visits[i].holders;
    if (holders && walk->count == MOST_STEPS)
        return false;
    if (holders)
        walk->visits[walk->count++] = (struct visit){at, holders};
    return true;
}

static bool is_between(unsigned opcode, unsigned first, unsigned last) {
    return opcode >= first && opcode <= last;
}

static void move(unsigned *holders, unsigned from, unsigned to) {
    *holders = *holders & from ? *holders | to : *holders & ~to;
}

/* Of an instruction with a ModRM byte. False if it may compute with the address. */
static bool follow_operands(const struct instruction *step, unsigned *holders) {
    unsigned opcode = step->opcode, first = step->first, second = step->second;
    if (opcode == (X86_0F | 0x1f) || opcode == (X86_0F | 0x1e)) /* nop, endbr64 */
        return true;
    if (*holders & step->in_address || opcode == X86_OTHER)
        return false;
    if (opcode == 0x89) { /* mov; what is spilled to the stack comes back unseen */
        move(holders, first, second);
        return !(*holders & first && step->in_address & STACK);
    }
    if (opcode == 0x8b || opcode == 0x8d || opcode == 0x63 || (opcode & ~9U) == (X86_0F | 0xb6))
        move(holders, second, first);                               /* mov, lea, movsx, movzx */
    else if (opcode == 0xc7 || (opcode == 0x31 && first == second)) /* mov of a constant, xor */
        move(holders, 0, second);
    else if (is_between(opcode, X86_0F | 0x40, X86_0F | 0x4f)) /* cmov */
        move(holders, first | second, first);
    else if (opcode == 0xff && step->extension == 2) /* call */
        *holders &= SAVED_BY_CALLEE;
    else if (opcode == 0xff && step->extension == 4 && step->distance_size) /* jmp to an import */
        *holders = 0;
    else if (opcode == 0xff && step->extension == 4) /* jmp to a case */
        return false;
    else if (opcode != 0x85 && opcode != 0x39 && opcode != 0x3b) /* test, cmp */
        return !(*holders & (opcode < 0x40 || opcode == 0x87 ? first | second : second));
    return true;
}

/* Of any other. */
static bool follow_plain(const struct instruction *step, unsigned *holders) {
    unsigned opcode = step->opcode;
    if (opcode == 0xe8) /* call */
        *holders &= SAVED_BY_CALLEE;
    else if (opcode == 0xc3 || opcode == (X86_0F | 0x0b)) /* ret, ud2 */
        *holders = 0;
    else if (is_between(opcode, 0x58, 0x5f) || is_between(opcode, 0xb8, 0xbf)) /* pop, mov */
        move(holders, 0, step->first);
    else /* push, nop */
        return step->is_branch || is_between(opcode, 0x50, 0x57) || opcode == 0x6a ||
               opcode == 0x90;
    return true;
}

bool flow_only_hands_on(const unsigned char *code, size_t size, size_t at) {
    struct walk walk = {0};
    struct instruction step;
    bool ok =
        x86_decode(code + at, size - at, &step) && plan_visit(&walk, at + step.size, step.first);
    for (size_t i = 0; ok && i < walk.count; i++) {
        unsigned holders = walk.visits[i].holders;
        at = walk.visits[i].at;
        if (at >= size) /* a tail call, or the end of a call that never returns */
            continue;
        ok = x86_decode(code + at, size - at, &step) &&
             (step.has_operand ? follow_operands : follow_plain)(&step, &holders);
        if (ok && step.is_branch && step.opcode != 0xe8)
            ok = plan_visit(&walk, at + step.size + (size_t)step.distance, holders);
        if (ok && step.opcode != 0xe9 && step.opcode != 0xeb) /* jmp */
            ok = plan_visit(&walk, at + step.size, holders);
    }
    return ok;
}
