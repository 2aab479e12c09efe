/*
 * The functions that nothing defines yet when a copy is loaded with RTLD_LAZY. The slot of each
 * leads to a stub, which jumps through a record. The first call binds the record and not the slot,
 * so that a hook in the slot stays.
 */
#include <errno.h>
#include <sys/mman.h>

#include "exec/copy/copy.h"
#include "exec/copy/loader_lock.h"
#include "exec/copy/saved_state.h"
#include "exec/dl/dl.h"

struct lazy_function {
    _Atomic uint64_t target; /* first, for the stub's jump */
    struct eltool_copy *copy;
    const struct import *import;
};

/* The psABI lets the way through a PLT change r11. */
struct __attribute__((packed)) lazy_stub {
    unsigned char load_function[6];
    struct lazy_function *function;
    unsigned char jump[3];
};

__attribute__((visibility("hidden"))) void first_call_entry(void);
__attribute__((visibility("hidden"), used)) void bind_at_first_call(struct lazy_function *function);

/* rax counts the vector arguments of a variadic function. */
__asm__(".pushsection .text\n"
        ".globl first_call_entry\n"
        ".hidden first_call_entry\n"
        ".type first_call_entry, @function\n"
        "first_call_entry:\n"
        "    endbr64\n"
        "    push %rax; push %rdi; push %rsi; push %rcx\n"
        "    mov %r11, %rdi; lea bind_at_first_call(%rip), %rax; call call_with_saved_state\n"
        "    pop %rcx; pop %rsi; pop %rdi; pop %rax\n"
        "    jmp *(%r11)\n"
        ".size first_call_entry, . - first_call_entry\n"
        ".popsection");

static void bind_function(void *data)
{
    struct lazy_function *function = data;
    const struct import *import = function->import;
    struct location location = {0};
    struct eltool_error error;
    if (!bind_late(function->copy, import, &location, &error))
        exit_for_lookup_error("%s: %s", error.path, error.message);
    if (!location.value)
        exit_for_lookup_error("%s: undefined symbol: %s%s%s", function->copy->plan->path,
                              import->name, import->version ? ", version " : "",
                              import->version ? import->version->name : "");
    function->target = location.indirect ? run_resolver(location.value) : location.value;
}

/* The function that is being called may be about to report errno or dlerror. */
void bind_at_first_call(struct lazy_function *function)
{
    int number = errno;
    keep_dlerror();
    with_loader_lock(bind_function, function);
    errno = number;
}

static struct lazy_stub stub_for(struct lazy_function *function)
{
    return (struct lazy_stub){
        {
            0xf3, 0x0f, 0x1e, 0xfa, /* endbr64 */
            0x49, 0xbb,             /* movabs to %r11 */
        },
        function,
        {0x41, 0xff, 0x23}, /* jmp *(%r11) */
    };
}

bool make_lazy_stubs(struct eltool_copy *copy, import_list imports, struct eltool_error *error)
{
    size_t size = imports.count * sizeof(struct lazy_stub);
    struct lazy_function *functions =
        arena_new(&copy->set->arena, struct lazy_function, imports.count);
    struct lazy_stub *stubs =
        functions ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                  : MAP_FAILED;
    if (stubs == MAP_FAILED)
        return fail_memory(error, copy->plan->path);
    copy->lazy_stubs = stubs;
    copy->lazy_stubs_size = size;
    prepare_to_save_state();
    for (size_t i = 0; i < imports.count; i++) {
        const struct import *import = imports.items[i];
        functions[i] = (struct lazy_function){(uintptr_t)first_call_entry, copy, import};
        stubs[i] = stub_for(&functions[i]);
        copy->locations[LOCATION_OF_FIRST_IMPORT + (import - copy->plan->imports.items)].value =
            (uintptr_t)&stubs[i];
    }
    return mprotect(stubs, size, PROT_READ | PROT_EXEC) == 0 ||
           fail_system(error, copy->plan->path, errno);
}
