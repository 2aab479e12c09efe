/*
 * The function of a TLS descriptor. It gets the descriptor in rax, returns there the variable's
 * offset from the thread pointer, and must leave every other register as it was. So the assembly
 * finds an existing block by itself, and otherwise saves all state around a call of tls_address.
 */
#include <cpuid.h>

#include "exec/copy/tls.h"

/* x87, SSE, AVX, AVX-512 and APX. The rest is never live across a call. */
#define SAVED_PARTS "0x800e7"

enum {
    LEGACY_AREA = 512,
    XSAVE_LEAF = 0xd
};

__attribute__((visibility("hidden"))) void descriptor_entry(void);
__attribute__((visibility("hidden"), used)) size_t saved_state_size;

__asm__(
    ".pushsection .text\n"
    ".globl descriptor_entry\n"
    ".hidden descriptor_entry\n"
    ".type descriptor_entry, @function\n"
    ".p2align 4\n"
    "descriptor_entry:\n"
    "    endbr64\n"
    "    push %rdi; push %rsi; push %rcx\n"
    "    mov 8(%rax), %rdi\n"
    /* own_blocks has a descriptor, since initial-exec TLS could make dlopen refuse libeltool. */
    "    lea own_blocks@tlsdesc(%rip), %rax; call *own_blocks@tlscall(%rax)\n"
    "    mov %fs:(%rax), %rsi\n"
    "    mov (%rdi), %rax; not %rax\n"
    "    cmp 8(%rsi), %rax; jae 2f\n"
    "    mov (%rsi), %rsi; mov (%rsi, %rax, 8), %rax\n"
    "    test %rax, %rax; jz 2f\n"
    "    add 8(%rdi), %rax\n"
    "1:  sub %fs:0, %rax\n"
    "    pop %rcx; pop %rsi; pop %rdi\n"
    "    ret\n"

    "2:  push %rdx; push %r8; push %r9; push %r10; push %r11\n"
    "    push %rbp; mov %rsp, %rbp\n"
    "    sub saved_state_size(%rip), %rsp; and $-64, %rsp\n"
    "    cmpq $512, saved_state_size(%rip); jne 3f\n"
    "    fxsave (%rsp); call tls_address@PLT; fxrstor (%rsp)\n"
    "    jmp 4f\n"

    /* xrstor faults unless the header, which xsave fills only in part, starts out zero. */
    "3:  .irp at, 512, 520, 528, 536, 544, 552, 560, 568\n"
    "    movq $0, \\at(%rsp)\n"
    "    .endr\n"
    "    mov $" SAVED_PARTS ", %eax; xor %edx, %edx; xsave (%rsp)\n"
    "    call tls_address@PLT; mov %rax, %rsi\n"
    "    mov $" SAVED_PARTS ", %eax; xor %edx, %edx; xrstor (%rsp)\n"
    "    mov %rsi, %rax\n"
    "4:  leave\n"
    "    pop %r11; pop %r10; pop %r9; pop %r8; pop %rdx\n"
    "    jmp 1b\n"
    ".size descriptor_entry, . - descriptor_entry\n"
    ".popsection");

static void measure_state(void)
{
    unsigned size = LEGACY_AREA, features, unused[3];
    __cpuid(1, unused[0], unused[1], features, unused[2]);
    if (features & bit_OSXSAVE)
        __cpuid_count(XSAVE_LEAF, 0, unused[0], size, unused[1], unused[2]);
    saved_state_size = size;
}

uint64_t tls_descriptor_function(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure_state);
    return (uintptr_t)descriptor_entry;
}
