/*
 * A guard is an ordinary frame with unwind information, and keeps nothing anywhere else. So
 * threads, signals, recursion, longjmp, exceptions and shadow stacks need no care. The price is
 * that the arguments on the stack must be copied below that frame.
 */
#include "exec/guard.h"

#include <cpuid.h>
#include <sys/param.h>

#include "calls/footprint.h"

/* The components of XSAVE. That of x87 is left out, so a result in st0 passes. */
enum {
    STATE_SSE = 1 << 1,
    STATE_AVX = 1 << 2,
    STATE_AVX512 = 7 << 5,
    STATE_APX = 1 << 19,
    FIRST_EXTENDED_COMPONENT = 2,
    AREA_START_SIZE = 576, /* the part for SSE, and the header */
    LEAF_XSAVE = 0xd
};

#define FOR_THE_GUARD __attribute__((visibility("hidden"), used))
FOR_THE_GUARD uint32_t guard_components; /* 0 without AVX, where XSAVE is not needed */
FOR_THE_GUARD uint32_t guard_compacts;   /* with XSAVEC, which passes over what is not in use */
FOR_THE_GUARD uint64_t guard_area_size;
__attribute__((visibility("hidden"))) void guard_code(void);

_Static_assert(RESULT_RAX == 1 && RESULT_RDX == 2 && RESULT_XMM0 == 4 && RESULT_XMM1 == 8,
               "the guard's code has these numbers");

/* Offsets from rbp, and then from rbx, which is aligned to 64 bytes. */
#define ARGUMENTS "32(%rbp)"
#define REPLACEMENT "16(%rbp)"
#define RESULTS "12(%rbp)"
#define ARGUMENT_SIZE "8(%rbp)"
#define SAVED_RAX "-16(%rbp)"
#define SAVED_RDX "-24(%rbp)"
#define NEW_ZMM0 "0"
#define NEW_XMM1 "64"
#define NEW_MXCSR "80"
#define AREA "128"

#define EACH_XMM ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"

/* clang-format off */
#define OPEN_FRAME \
    ".cfi_def_cfa_offset 24\n" \
    "endbr64\n" \
    "push %rbp\n .cfi_def_cfa_offset 32\n .cfi_offset %rbp, -32\n" \
    "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n" \
    "push %rbx\n .cfi_offset %rbx, -40\n" \
    ".irp r, rax, rdx, rcx, rsi, rdi, r8, r9, r10, r11\n push %\\r\n .endr\n" \
    "sub guard_area_size(%rip), %rsp\n" \
    "sub $" AREA ", %rsp\n" \
    "and $-64, %rsp\n" \
    "mov %rsp, %rbx\n"

#define SAVE_VECTORS \
    "mov guard_components(%rip), %eax\n" \
    "test %eax, %eax\n" \
    "jz 2f\n" \
    "xor %edx, %edx\n" \
    ".irp n, 0,1,2,3,4,5,6,7\n mov %rdx, " AREA "+512+8*\\n(%rbx)\n .endr\n" \
    "cmpl $0, guard_compacts(%rip)\n" \
    "je 1f\n" \
    "xsavec " AREA "(%rbx)\n" \
    "jmp 3f\n" \
    "1: xsave " AREA "(%rbx)\n" \
    "jmp 3f\n" \
    "2:\n" EACH_XMM "movaps %xmm\\n, " AREA "+16*\\n(%rbx)\n .endr\n" \
    "3:\n"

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

/* Flags and modes of floating point are the replacement's to change, as they are any function's. */
#define TAKE_RESULTS \
    "testb $1, " RESULTS "\n jz 1f\n mov %rax, " SAVED_RAX "\n" \
    "1: testb $2, " RESULTS "\n jz 1f\n mov %rdx, " SAVED_RDX "\n" \
    "1: stmxcsr " NEW_MXCSR "(%rbx)\n" \
    "testb $12, " RESULTS "\n" \
    "jz 4f\n" \
    ".irp n, 2,3,4,5,6,7\n movq $0, " NEW_ZMM0 "+8*\\n(%rbx)\n .endr\n" \
    "movaps %xmm1, " NEW_XMM1 "(%rbx)\n" \
    "testb $0xe0, guard_components(%rip)\n jnz 3f\n" \
    "testb $4, guard_components(%rip)\n jnz 2f\n" \
    "movaps %xmm0, " NEW_ZMM0 "(%rbx)\n jmp 4f\n" \
    "2: vmovaps %ymm0, " NEW_ZMM0 "(%rbx)\n jmp 4f\n" \
    "3: vmovaps %zmm0, " NEW_ZMM0 "(%rbx)\n" \
    "4:\n"

#define RESTORE_VECTORS \
    "mov guard_components(%rip), %eax\n" \
    "test %eax, %eax\n" \
    "jz 1f\n" \
    "xor %edx, %edx\n" \
    "xrstor " AREA "(%rbx)\n" \
    "ldmxcsr " NEW_MXCSR "(%rbx)\n" \
    "jmp 2f\n" \
    "1:\n" EACH_XMM "movaps " AREA "+16*\\n(%rbx), %xmm\\n\n .endr\n" \
    "2:\n"

/* By the narrowest load that will do, since a wider one slows the SSE code that follows. */
#define GIVE_VECTOR_RESULTS \
    "testb $8, " RESULTS "\n jz 1f\n movaps " NEW_XMM1 "(%rbx), %xmm1\n" \
    "1: testb $4, " RESULTS "\n jz 5f\n" \
    "xor %eax, %eax\n" \
    ".irp n, 4,5,6,7\n or " NEW_ZMM0 "+8*\\n(%rbx), %rax\n .endr\n jnz 4f\n" \
    ".irp n, 2,3\n or " NEW_ZMM0 "+8*\\n(%rbx), %rax\n .endr\n jnz 3f\n" \
    "testb $4, guard_components(%rip)\n jnz 2f\n" \
    "movaps " NEW_ZMM0 "(%rbx), %xmm0\n jmp 5f\n" \
    "2: vmovaps " NEW_ZMM0 "(%rbx), %xmm0\n jmp 5f\n" \
    "3: vmovaps " NEW_ZMM0 "(%rbx), %ymm0\n jmp 5f\n" \
    "4: vmovaps " NEW_ZMM0 "(%rbx), %zmm0\n" \
    "5:\n"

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
        MEASURE_ARGUMENTS
        COPY_ARGUMENTS
        RELOAD_GENERAL
        "call *" REPLACEMENT "\n"
        TAKE_RESULTS
        RESTORE_VECTORS
        GIVE_VECTOR_RESULTS
        RELOAD_GENERAL
        CLOSE_FRAME
        ".cfi_endproc\n"
        ".size guard_code, . - guard_code\n"
        ".popsection\n");
/* clang-format on */

/* Those that the kernel has turned on, and in which a compiler may keep a value. */
static uint32_t components_in_use(void)
{
    uint32_t eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    if (!(ecx & bit_OSXSAVE))
        return 0;
    __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    return eax & STATE_AVX ? eax & (STATE_SSE | STATE_AVX | STATE_AVX512 | STATE_APX) : 0;
}

static void read_processor(void)
{
    uint32_t size, offset, ecx, edx, features;
    guard_components = components_in_use();
    guard_area_size = AREA_START_SIZE;
    if (!guard_components)
        return;
    for (unsigned component = FIRST_EXTENDED_COMPONENT; guard_components >> component;
         component++) {
        __cpuid_count(LEAF_XSAVE, component, size, offset, ecx, edx);
        if (guard_components >> component & 1)
            guard_area_size = MAX(guard_area_size, offset + size);
    }
    __cpuid_count(LEAF_XSAVE, 1, features, offset, ecx, edx);
    guard_compacts = features & bit_XSAVEC;
}

uint64_t guard_entry(void)
{
    if (!guard_area_size)
        read_processor();
    return (uintptr_t)guard_code;
}
