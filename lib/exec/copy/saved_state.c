#include "exec/copy/saved_state.h"

#include <cpuid.h>
#include <pthread.h>

/* x87, SSE, AVX, AVX-512 and APX. The rest is never live across a call. */
#define SAVED_PARTS "0x800e7"

enum {
    LEGACY_AREA = 512,
    XSAVE_LEAF = 0xd
};

__attribute__((visibility("hidden"), used)) size_t saved_state_size;

__asm__(".pushsection .text\n"
        ".globl call_with_saved_state\n"
        ".hidden call_with_saved_state\n"
        ".type call_with_saved_state, @function\n"
        ".p2align 4\n"
        "call_with_saved_state:\n"
        "    push %rdx; push %r8; push %r9; push %r10; push %r11\n"
        "    push %rbp; mov %rsp, %rbp\n"
        "    mov %rax, %rsi\n"
        "    sub saved_state_size(%rip), %rsp; and $-64, %rsp\n"
        "    cmpq $512, saved_state_size(%rip); jne 1f\n"
        "    fxsave (%rsp); call *%rsi; fxrstor (%rsp)\n"
        "    jmp 2f\n"

        /* xrstor faults unless the header, which xsave fills only in part, starts out zero. */
        "1:  .irp at, 512, 520, 528, 536, 544, 552, 560, 568\n"
        "    movq $0, \\at(%rsp)\n"
        "    .endr\n"
        "    mov $" SAVED_PARTS ", %eax; xor %edx, %edx; xsave (%rsp)\n"
        "    call *%rsi; mov %rax, %rsi\n"
        "    mov $" SAVED_PARTS ", %eax; xor %edx, %edx; xrstor (%rsp)\n"
        "    mov %rsi, %rax\n"
        "2:  leave\n"
        "    pop %r11; pop %r10; pop %r9; pop %r8; pop %rdx\n"
        "    ret\n"
        ".size call_with_saved_state, . - call_with_saved_state\n"
        ".popsection");

static void measure_state(void)
{
    unsigned size = LEGACY_AREA, features, unused[3];
    __cpuid(1, unused[0], unused[1], features, unused[2]);
    if (features & bit_OSXSAVE)
        __cpuid_count(XSAVE_LEAF, 0, unused[0], size, unused[1], unused[2]);
    saved_state_size = size;
}

void prepare_to_save_state(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure_state);
}
