/*
 * A guard is an ordinary frame with unwind information, and keeps nothing anywhere else. So
 * threads, signals, recursion, longjmp, exceptions and shadow stacks need no care. The price is
 * that the arguments on the stack must be copied below that frame.
 */
#include <cpuid.h>
#include <stdbool.h>

#include "calls/footprint.h"
#include "exec/hook/hook.h"

/* The bits of XCR0 by which the kernel turns registers on. */
enum {
    STATE_AVX = 1 << 2,
    STATE_AVX512 = 7 << 5,
    STATE_APX = 1 << 19,
    LEAF_FEATURES = 7
};

#define FOR_THE_GUARD __attribute__((visibility("hidden"), used))
FOR_THE_GUARD uint32_t guard_vector_size;
FOR_THE_GUARD uint64_t guard_area_size;
FOR_THE_GUARD bool guard_has_wide_masks, guard_has_apx;
__attribute__((visibility("hidden"))) void guard_code(void);

_Static_assert(RESULT_RAX == 1 && RESULT_RDX == 2 && RESULT_XMM0 == 4 && RESULT_XMM1 == 8,
               "the guard's code has these numbers");

#define ARGUMENTS "32(%rbp)"
#define REPLACEMENT "16(%rbp)"
#define RESULTS "12(%rbp)"
#define ARGUMENT_SIZE "8(%rbp)"
#define SAVED_RAX "-16(%rbp)"
#define SAVED_RDX "-24(%rbp)"

/* rbx leads to an area with 64 bytes for each vector register, and then the masks. */
#define VECTOR "64*\\n(%rbx)"
#define MASK "2048+8*\\n(%rbx)"
#define LOW "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"
#define HIGH "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#define EIGHT "0,1,2,3,4,5,6,7"
#define EACH(numbers, code) ".irp n, " numbers "\n" code "\n .endr\n"
#define BY_VECTOR_SIZE(if_32, if_64) \
    "cmpl $32, guard_vector_size(%rip)\n je " if_32 "\n ja " if_64 "\n"

/* clang-format off */
#define OPEN_FRAME \
    ".cfi_def_cfa_offset 24\n" \
    "endbr64\n" \
    "push %rbp\n .cfi_def_cfa_offset 32\n .cfi_offset %rbp, -32\n" \
    "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n" \
    "push %rbx\n .cfi_offset %rbx, -40\n" \
    ".irp r, rax, rdx, rcx, rsi, rdi, r8, r9, r10, r11\n push %\\r\n .endr\n" \
    "sub guard_area_size(%rip), %rsp\n" \
    "and $-64, %rsp\n" \
    "mov %rsp, %rbx\n"

/* r16 to r31 are pushed and popped with the prefix REX2, which few assemblers know. */
#define SAVE_APX \
    "cmpb $0, guard_has_apx(%rip)\n je 1f\n" \
    EACH(LOW, ".byte 0xd5, 0x10 + (\\n >> 3), 0x50 + (\\n & 7)") \
    "1:\n"

#define RESTORE_APX \
    "cmpb $0, guard_has_apx(%rip)\n je 1f\n" \
    "lea -128(%rbx), %rsp\n" \
    EACH(LOW, ".byte 0xd5, 0x11 - (\\n >> 3), 0x5f - (\\n & 7)") \
    "1:\n"

/* XSAVE and XRSTOR would take ten times as long, and undo a change of the rounding mode. */
#define SAVE_VECTORS \
    BY_VECTOR_SIZE("1f", "2f") \
    EACH(LOW, "movaps %xmm\\n, " VECTOR) "jmp 4f\n" \
    "1:" EACH(LOW, "vmovaps %ymm\\n, " VECTOR) "jmp 4f\n" \
    "2:" EACH(LOW "," HIGH, "vmovaps %zmm\\n, " VECTOR) \
    "cmpb $0, guard_has_wide_masks(%rip)\n je 3f\n" \
    EACH(EIGHT, "kmovq %k\\n, " MASK) "jmp 4f\n" \
    "3:" EACH(EIGHT, "kmovw %k\\n, " MASK) \
    "4:\n"

/*
 * Leaves in r8 how much can be copied. The size is only a bound, and the stack of a coroutine may
 * end below it, so the kernel is asked about each further page. rt_sigprocmask, which is call 14,
 * fails with EFAULT (14) if it cannot read the set, before it rejects the operation -1.
 */
#define MEASURE_ARGUMENTS \
    "mov " ARGUMENT_SIZE ", %r8d\n" \
    "lea " ARGUMENTS ", %r9\n" \
    "add %r9, %r8\n" \
    "lea 4095(%r9), %rsi\n" \
    "and $-4096, %rsi\n" \
    "1: cmp %r8, %rsi\n" \
    "jae 3f\n" \
    "mov $14, %eax\n mov $-1, %edi\n xor %edx, %edx\n mov $8, %r10d\n syscall\n" \
    "cmp $-14, %eax\n" \
    "je 2f\n" \
    "add $4096, %rsi\n" \
    "jmp 1b\n" \
    "2: mov %rsi, %r8\n" \
    "3: sub %r9, %r8\n"

/*
 * The copy is aligned as the arguments were, for the sake of vectors among them, and to 16 bytes
 * even if they were not: gcc does not align the stack for a function that has no need of it.
 */
#define COPY_ARGUMENTS \
    "mov %r9, %rcx\n" \
    "and $48, %ecx\n" \
    "add %r8, %rcx\n" \
    "neg %rcx\n" \
    "and $63, %ecx\n" \
    "sub %rcx, %rsp\n" \
    "test %r8, %r8\n" \
    "jz 2f\n" \
    "1: push -8(%r9,%r8)\n" \
    "sub $8, %r8\n" \
    "jnz 1b\n" \
    "2:\n"

#define RELOAD_GENERAL \
    ".set .Lplace, -16\n" \
    ".irp r, rax, rdx, rcx, rsi, rdi, r8, r9, r10, r11\n" \
    "mov .Lplace(%rbp), %\\r\n .set .Lplace, .Lplace - 8\n" \
    ".endr\n"

/* A result takes the place of the saved register. The registers of x87 are never touched. */
#define TAKE_GENERAL(bit, name, place) \
    "testb $" bit ", " RESULTS "\n jz 1f\n mov %" name ", " place "\n 1:\n"

#define TAKE_VECTOR(bit, number) \
    "testb $" bit ", " RESULTS "\n jz 3f\n" \
    BY_VECTOR_SIZE("1f", "2f") \
    EACH(number, "movaps %xmm\\n, " VECTOR) "jmp 3f\n" \
    "1:" EACH(number, "vmovaps %ymm\\n, " VECTOR) "jmp 3f\n" \
    "2:" EACH(number, "vmovaps %zmm\\n, " VECTOR) \
    "3:\n"

/* Leaves in eax a bit for each eighth of zmm0 to zmm15 that is not zero in all of them. */
#define RESTORE_AVX512_ALONE \
    "vpxord %zmm16, %zmm16, %zmm16\n" \
    EACH(LOW, "vporq " VECTOR ", %zmm16, %zmm16") \
    "vptestmq %zmm16, %zmm16, %k1\n" \
    "kmovw %k1, %eax\n" \
    EACH(HIGH, "vmovaps " VECTOR ", %zmm\\n") \
    "cmpb $0, guard_has_wide_masks(%rip)\n je 8f\n" \
    EACH(EIGHT, "kmovq " MASK ", %k\\n") "jmp 9f\n" \
    "8:" EACH(EIGHT, "kmovw " MASK ", %k\\n") \
    "9:\n"

/* By the narrowest loads that will do, since wider ones slow all SSE code that follows. */
#define RESTORE_VECTORS \
    BY_VECTOR_SIZE("1f", "2f") \
    "jmp 3f\n" \
    "1: vzeroupper\n" \
    "vxorps %xmm0, %xmm0, %xmm0\n" \
    EACH(LOW, "vorps 16+" VECTOR ", %xmm0, %xmm0") \
    "vptest %xmm0, %xmm0\n jz 3f\n jmp 4f\n" \
    "2: vzeroupper\n" \
    RESTORE_AVX512_ALONE \
    "test $0xf0, %al\n jnz 5f\n" \
    "test $0x0c, %al\n jnz 4f\n" \
    "3:" EACH(LOW, "movaps " VECTOR ", %xmm\\n") "jmp 6f\n" \
    "4:" EACH(LOW, "vmovaps " VECTOR ", %ymm\\n") "jmp 6f\n" \
    "5:" EACH(LOW, "vmovaps " VECTOR ", %zmm\\n") \
    "6:\n"

#define CLOSE_FRAME \
    "mov -8(%rbp), %rbx\n .cfi_restore %rbx\n" \
    "leave\n .cfi_def_cfa %rsp, 24\n .cfi_restore %rbp\n" \
    "add $16, %rsp\n .cfi_def_cfa_offset 8\n" \
    "ret\n"

__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".globl guard_code\n .hidden guard_code\n .type guard_code, @function\n"
        "guard_code:\n"
        ".cfi_startproc\n"
        OPEN_FRAME
        SAVE_VECTORS
        SAVE_APX
        MEASURE_ARGUMENTS
        COPY_ARGUMENTS
        RELOAD_GENERAL
        "call *" REPLACEMENT "\n"
        TAKE_GENERAL("1", "rax", SAVED_RAX)
        TAKE_GENERAL("2", "rdx", SAVED_RDX)
        TAKE_VECTOR("4", "0")
        TAKE_VECTOR("8", "1")
        RESTORE_APX
        RESTORE_VECTORS
        RELOAD_GENERAL
        CLOSE_FRAME
        ".cfi_endproc\n"
        ".size guard_code, . - guard_code\n"
        ".popsection\n");
/* clang-format on */

static uint32_t read_xcr0(void)
{
    uint32_t eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    if (!(ecx & bit_OSXSAVE))
        return 0;
    __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    return eax;
}

static void read_processor(void)
{
    uint32_t state = read_xcr0(), eax, ebx, ecx, edx;
    guard_has_apx = state & STATE_APX;
    guard_vector_size = state & STATE_AVX ? 32 : 16;
    guard_area_size = 16 * 64;
    if (!(state & STATE_AVX512))
        return;
    __cpuid_count(LEAF_FEATURES, 0, eax, ebx, ecx, edx);
    guard_has_wide_masks = ebx & bit_AVX512BW;
    guard_vector_size = 64;
    guard_area_size = 32 * 64 + 8 * 8;
}

uint64_t guard_entry(void)
{
    if (!guard_area_size)
        read_processor();
    return (uintptr_t)guard_code;
}
