/* The requests that users make of an executor. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "exec/executor/parent.h"

#define AT_ADDRESS " at %#" PRIx64 " (size %zu)"

bool take_word(struct message *reply, uint64_t *word)
{
    if (word)
        *word = reply->header.words[0];
    free(reply->bytes);
    return true;
}

static bool take_bytes(struct message *reply, void *bytes, size_t size, struct eltool_error *error)
{
    bool is_right = reply->header.size == size;
    if (is_right && size)
        memcpy(bytes, reply->bytes, size);
    free(reply->bytes);
    return is_right || fail(error, ELTOOL_CHILD, NULL, "the executor answered nonsense");
}

static bool fits_in_reply(size_t count, size_t size, struct eltool_error *error)
{
    return count <= ELTOOL_EXECUTOR_MAX_BYTES / size ||
           fail(error, ELTOOL_LIMIT, NULL, "a reply may have no more than %d bytes",
                ELTOOL_EXECUTOR_MAX_BYTES);
}

struct span pack_words(struct arena *arena, const char *const *words)
{
    size_t size = 0;
    for (size_t i = 0; words && words[i]; i++)
        size += strlen(words[i]) + 1;
    char *bytes = arena_alloc(arena, size + 1, 1), *end = bytes;
    for (size_t i = 0; bytes && words && words[i]; i++)
        end = stpcpy(end, words[i]) + 1;
    return (struct span){(unsigned char *)bytes, bytes ? size : 0};
}

bool eltool_executor_reserve(const struct eltool_executor *executor, size_t size, uint64_t *address,
                             struct eltool_error *error)
{
    struct message message = {.header = {REQUEST_RESERVE, .words = {size}}};
    return ask_executor(executor, &message, error, "the reservation of %zu bytes", size) &&
           take_word(&message, address);
}

bool eltool_executor_write(const struct eltool_executor *executor, uint64_t address,
                           const void *bytes, size_t size, struct eltool_error *error)
{
    struct message message = {{REQUEST_WRITE, .words = {address}, .size = size}, (void *)bytes};
    return ask_executor(executor, &message, error, "the write" AT_ADDRESS, address, size) &&
           take_word(&message, NULL);
}

bool eltool_executor_read(const struct eltool_executor *executor, uint64_t address, void *bytes,
                          size_t size, struct eltool_error *error)
{
    struct message message = {.header = {REQUEST_READ, .words = {address, size}}};
    return fits_in_reply(size, 1, error) &&
           ask_executor(executor, &message, error, "the read" AT_ADDRESS, address, size) &&
           take_bytes(&message, bytes, size, error);
}

bool eltool_executor_protect(const struct eltool_executor *executor, uint64_t address, size_t size,
                             int protection, struct eltool_error *error)
{
    struct message message = {
        .header = {REQUEST_PROTECT, .words = {address, size, (unsigned)protection}}};
    if (protection & PROT_WRITE && protection & PROT_EXEC)
        return fail(error, ELTOOL_INVALID, NULL, "no page may be both writable and executable");
    return ask_executor(executor, &message, error, "the change of protection" AT_ADDRESS, address,
                        size) &&
           take_word(&message, NULL);
}

bool eltool_executor_release(const struct eltool_executor *executor, uint64_t address, size_t size,
                             struct eltool_error *error)
{
    struct message message = {.header = {REQUEST_RELEASE, .words = {address, size}}};
    return ask_executor(executor, &message, error, "the release" AT_ADDRESS, address, size) &&
           take_word(&message, NULL);
}

bool eltool_executor_load(const struct eltool_executor *executor, const char *path, unsigned flags,
                          uint64_t *library, struct eltool_error *error)
{
    const unsigned both = ELTOOL_EXECUTOR_GLOBAL | ELTOOL_EXECUTOR_COPY;
    struct message message = {{REQUEST_LOAD, .words = {flags}, .size = strlen(path)}, (void *)path};
    if (flags == both)
        return fail(error, ELTOOL_INVALID, path, "a private copy cannot be global");
    return knows_flags(flags, both, error) &&
           ask_executor(executor, &message, error, "the load of %s", path) &&
           take_word(&message, library);
}

struct batch {
    struct arena arena;
    struct eltool_executor_symbol *symbols;
    size_t count;
};

/* All symbols get their addresses, even if one is missing. */
static bool store_addresses(const struct batch *batch, const uint64_t *addresses,
                            struct eltool_error *error)
{
    const char *missing = NULL;
    for (size_t i = 0; i < batch->count; i++) {
        struct eltool_executor_symbol *symbol = &batch->symbols[i];
        symbol->address = addresses[i];
        if (!missing && !symbol->address && !(symbol->flags & ELTOOL_SYMBOL_WEAK))
            missing = symbol->name;
    }
    return !missing ||
           fail(error, ELTOOL_NOT_FOUND, NULL, "the lookup of %s found nothing", missing);
}

static bool look_up_batch(const struct eltool_executor *executor, uint64_t library,
                          struct batch *batch, struct eltool_error *error)
{
    size_t count = batch->count;
    const char **names = arena_new(&batch->arena, const char *, count + 1);
    uint64_t *addresses = arena_new(&batch->arena, uint64_t, count + 1);
    for (size_t i = 0; names && i < count; i++) {
        names[i] = batch->symbols[i].name;
        if (!knows_flags(batch->symbols[i].flags, ELTOOL_SYMBOL_WEAK, error))
            return false;
    }
    struct span packed = pack_words(&batch->arena, names);
    struct message message = {{REQUEST_LOOK_UP, .words = {library, count}, .size = packed.size},
                              (void *)packed.data};
    if (!names || !addresses || batch->arena.exhausted)
        return fail_memory(error, NULL);
    return ask_executor(executor, &message, error, "the lookup of %s%s",
                        count ? names[0] : "no name", count > 1 ? " and others" : "") &&
           take_bytes(&message, addresses, count * sizeof *addresses, error) &&
           store_addresses(batch, addresses, error);
}

bool eltool_executor_lookup(const struct eltool_executor *executor, uint64_t library,
                            struct eltool_executor_symbol *symbols, size_t count,
                            struct eltool_error *error)
{
    struct batch batch = {.symbols = symbols, .count = count};
    bool found = fits_in_reply(count, sizeof(uint64_t), error) &&
                 look_up_batch(executor, library, &batch, error);
    arena_release(&batch.arena);
    return found;
}

bool eltool_executor_run_main(const struct eltool_executor *executor, uint64_t function,
                              const char *const *arguments, int *result, struct eltool_error *error)
{
    struct arena arena = {0};
    struct span packed = pack_words(&arena, arguments);
    struct message message = {{REQUEST_MAIN, .words = {function}, .size = packed.size},
                              (void *)packed.data};
    uint64_t word = 0;
    bool returned =
        arena_held(&arena, NULL, error) &&
        ask_executor(executor, &message, error, "the run of the main at %#" PRIx64, function) &&
        take_word(&message, &word);
    if (returned && result)
        *result = (int)word;
    arena_release(&arena);
    return returned;
}

bool eltool_executor_call(const struct eltool_executor *executor, uint64_t function,
                          const void *argument, size_t argument_size, void *result,
                          size_t *result_size, struct eltool_error *error)
{
    size_t room = MIN(*result_size, ELTOOL_EXECUTOR_MAX_BYTES);
    struct message message = {{REQUEST_CALL, .words = {function, room}, .size = argument_size},
                              (void *)argument};
    if (!ask_executor(executor, &message, error, "the call of %#" PRIx64, function))
        return false;
    *result_size = message.header.words[0];
    if (*result_size <= room)
        return take_bytes(&message, result, *result_size, error);
    free(message.bytes);
    return fail(
        error, ELTOOL_LIMIT, NULL, "the call of %#" PRIx64 " has a result of %zu bytes, and %s %zu",
        function, *result_size,
        room < ELTOOL_EXECUTOR_MAX_BYTES ? "room for" : "a reply may have no more than", room);
}
