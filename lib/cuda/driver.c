/* Reading a driver's exports here, and having a child process question the driver. */
#include "base/child.h"
#include "base/map.h"
#include "cuda/table.h"
#include "elf/symbols.h"
#include "path/root.h"

/* Every name that a driver knows is one of its exports, cut at the first underscore. */
static bool read_exports(struct arena *arena, struct object *driver, struct probe_request *request,
                         struct eltool_error *error)
{
    struct map seen = {0};
    const struct symbols *symbols =
        object_is_loadable(driver, error) ? object_symbols(driver, error) : NULL;
    struct name_budget budget = name_budget_of(driver);
    if (!symbols)
        return false;
    for (size_t i = 1; i < symbols->count; i++) {
        if (!symbol_is_export(&symbols->entries[i]))
            continue;
        if (!symbol_is_sound(symbols, i, error) ||
            !spend_on_name(&budget, strlen(symbol_name(symbols, i)), error))
            return false;
        const char *export = arena_text(arena, symbol_name(symbols, i));
        const char *name = arena_copy(arena, export, strcspn(export, "_"));
        list_add(arena, &request->exports, export);
        if (*name && map_add(arena, &seen, name, name))
            list_add(arena, &request->names, name);
    }
    sort_texts(request->exports);
    return map_get(&seen, "cuGetProcAddress") ||
           fail(error, ELTOOL_WRONG_KIND, driver->path,
                "does not export cuGetProcAddress; name NVIDIA's libcuda.so.1, of CUDA 11.3 or "
                "later");
}

static bool prepare(struct arena *arena, const char *path, struct probe_request *request,
                    struct eltool_error *error)
{
    struct found found;
    int failure = root_find_real(&no_root, path, &found);
    if (failure)
        return fail_system(error, path, failure);
    request->path = arena_text(arena, found.file.path);
    found.file.path = path;
    struct object *driver = object_open(&found.file, error);
    bool ready = driver && read_exports(arena, driver, request, error);
    object_close(driver);
    return ready && arena_held(arena, path, error);
}

/* The release is in the name that the links lead to: libcuda.so.595.45.04. */
static const char *label_of(struct arena *arena, const char *real_path)
{
    const char *release = strstr(base_name(real_path), ".so.");
    if (!release || !strchr(release += 4, '.') || release[strspn(release, "0123456789.")])
        return "driver";
    return arena_printf(arena, "driver %s", release);
}

bool read_driver(struct cuda_table *table, const char *path, unsigned timeout_seconds,
                 struct eltool_error *error)
{
    struct probe_request request = {0};
    struct child_result result;
    if (!prepare(&table->arena, path, &request, error) ||
        !run_in_child(&table->arena, probe_driver, &request, timeout_seconds, &result, error))
        return false;
    if (result.mishap)
        return fail(error, ELTOOL_CHILD, path,
                    "the driver %s when it was questioned; try another, or --builtin",
                    result.mishap);
    const char *complaint = strchr(result.report, '!');
    if (complaint)
        return fail(error, ELTOOL_CHILD, path, "%s", complaint + 1);
    if (!read_saved_table(table, result.report, path, error))
        return fail(error, ELTOOL_CHILD, path,
                    "the driver knows none of its own functions; try another, or --builtin");
    table->public.source = label_of(&table->arena, request.path);
    return true;
}
