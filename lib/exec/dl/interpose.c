/* Which function of libc each interposer replaces. */
#include <sys/mman.h>

#include "exec/copy/copy.h"
#include "exec/copy/loader_lock.h"
#include "exec/copy/tls.h"
#include "exec/dl/dl.h"

struct interposer {
    const char *name;
    void *function;
};

static const struct interposer common_interposers[] = {
    {"__tls_get_addr", tls_address},
    {"__cxa_thread_atexit", add_thread_destructor},
    {"__cxa_thread_atexit_impl", add_thread_destructor},
    {"pthread_key_create", create_key},
    {"pthread_key_delete", delete_key},
    {"dl_iterate_phdr", dl_iterate_phdr_in_group},
    {"dlclose", dlclose_in_group},
    {"dlerror", dlerror_in_group},
    {"dladdr", dladdr_in_group},
    {"dladdr1", dladdr1_in_group},
    {"dlinfo", dlinfo_in_group},
};

/*
 * These functions must know their caller. The return address would not tell after a tail call, so
 * each copy has thunks that pass the copy as the first argument.
 */
static const struct interposer per_copy_interposers[] = {
    {"dlopen", dlopen_in_group},
    {"dlsym", dlsym_in_group},
    {"dlvsym", dlvsym_in_group},
};

struct __attribute__((packed)) thunk {
    unsigned char shift_arguments[13];
    unsigned char load_copy[2];
    const struct eltool_copy *copy;
    unsigned char jump[6];
    void *function;
};

static struct thunk thunk_for(const struct eltool_copy *copy, void *function)
{
    return (struct thunk){
        {
            0xf3, 0x0f, 0x1e, 0xfa, /* endbr64 */
            0x48, 0x89, 0xd1,       /* mov %rdx, %rcx */
            0x48, 0x89, 0xf2,       /* mov %rsi, %rdx */
            0x48, 0x89, 0xfe,       /* mov %rdi, %rsi */
        },
        {0x48, 0xbf}, /* movabs to %rdi */
        copy,
        {0xff, 0x25}, /* jmp through the word that follows */
        function,
    };
}

static struct thunk *make_thunks(const struct eltool_copy *copy)
{
    struct thunk *thunks =
        mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (thunks == MAP_FAILED)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(per_copy_interposers); i++)
        thunks[i] = thunk_for(copy, per_copy_interposers[i].function);
    if (mprotect(thunks, 1, PROT_READ | PROT_EXEC) == 0)
        return thunks;
    munmap(thunks, 1);
    return NULL;
}

/* A copy that has dlsym has its thunks, so thunks are only ever made during binding. */
static void *thunk_of(struct eltool_copy *copy, size_t index)
{
    if (!copy->thunks) {
        prepare_loader_lock();
        copy->thunks = make_thunks(copy);
    }
    if (!copy->thunks)
        copy->set->arena.exhausted = true;
    return copy->thunks ? (struct thunk *)copy->thunks + index : NULL;
}

void *interposer_for(struct eltool_copy *copy, const char *name)
{
    if (_dl_find_object && same_text(name, "_dl_find_object"))
        return dl_find_object_in_group;
    for (size_t i = 0; i < COUNT_OF(common_interposers); i++)
        if (same_text(common_interposers[i].name, name))
            return common_interposers[i].function;
    for (size_t i = 0; i < COUNT_OF(per_copy_interposers); i++)
        if (same_text(per_copy_interposers[i].name, name))
            return thunk_of(copy, i);
    return NULL;
}
