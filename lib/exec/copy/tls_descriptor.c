/*
 * The function of a TLS descriptor. It gets the descriptor in rax, returns there the variable's
 * offset from the thread pointer, and must leave every other register as it was. So the assembly
 * finds an existing block by itself, and otherwise saves all state around a call of tls_address.
 */
#include "exec/copy/saved_state.h"
#include "exec/copy/tls.h"

__attribute__((visibility("hidden"))) void descriptor_entry(void);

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
    "2:  mov tls_address@GOTPCREL(%rip), %rax; call call_with_saved_state\n"
    "    jmp 1b\n"
    ".size descriptor_entry, . - descriptor_entry\n"
    ".popsection");

uint64_t tls_descriptor_function(void)
{
    prepare_to_save_state();
    return (uintptr_t)descriptor_entry;
}
