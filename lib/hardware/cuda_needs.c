/* What a file asks of a GPU and of its driver, and the public view of that. */
#include <limits.h>
#include <sys/param.h>

#include "elf/linkage.h"
#include "file/file.h"
#include "hardware/fatbin.h"

#define RUNTIME_MESSAGE "CUDA driver version is insufficient"

enum {
    FIRST_DRIVER_WITH_ZSTD = 550,
    MOST_BUILDS = 256
};

/* ---- The kernels ---- */

struct gathering {
    const struct nvidia_table *table;
    struct arena *arena;
    build_list builds;

    /* Of the container in hand, whose entries all come from one source. */
    size_t container;
    build_list pending;
    bool is_empty;
};

static void end_container(struct gathering *gathering)
{
    list_each (build, gathering->pending)
        if (!gathering->is_empty && gathering->builds.count < MOST_BUILDS)
            add_build(gathering->arena, &gathering->builds, *build);
    gathering->pending.count = 0;
    gathering->is_empty = false;
}

/* The driver links relocatable code when it loads that, but not LTO IR. */
static void gather(const struct eltool_gpu_code *code, void *data)
{
    struct gathering *gathering = data;
    if (code->container != gathering->container)
        end_container(gathering);
    gathering->container = code->container;
    gathering->is_empty |=
        !code->has_kernels && code->kind == ELTOOL_GPU_CUBIN && !code->compression;
    if (code->has_kernels && code->kind != ELTOOL_GPU_LTO && gathering->pending.count < MOST_BUILDS)
        add_build(gathering->arena, &gathering->pending,
                  (struct gpu_build){
                      code->kind == ELTOOL_GPU_PTX, code->capability, *code->suffix,
                      MAX(driver_for_ptx(gathering->table, code->ptx_version),
                          same_text(code->compression, "zstd") ? FIRST_DRIVER_WITH_ZSTD : 0U)});
}

static bool gather_member(struct object *object, const char *member, void *gathering,
                          struct eltool_error *error)
{
    bool is_read = each_gpu_code(object, gather, gathering, error);
    (void)member;
    end_container(gathering);
    return is_read;
}

/* ---- The runtime ---- */

/* Of libcudart.so.12 or libcudart.so.11.0, perhaps with the hash that auditwheel adds. */
static unsigned runtime_called(const char *name)
{
    bool is_runtime = is_word_of("libcudart.so.[0-9]* libcudart-*.so.[0-9]*", name);
    return is_runtime ? (unsigned)MIN(strtoul(strstr(name, ".so.") + strlen(".so."), NULL, 10), 99)
                      : 0;
}

/* cudaRuntimeGetVersion stores a number such as 12090 through its argument, and returns 0. */
static unsigned runtime_in_code(struct span code)
{
    static const char store[] = "\xc7\x07", rest[] = "\0\0\x31\xc0";
    enum {
        NUMBER = 2,
        REST = 4,
        LENGTH = 8
    };
    for (const unsigned char *at = code.data, *end = at + code.size;
         code.size && (at = memmem(at, (size_t)(end - at), store, strlen(store))) &&
         end - at >= LENGTH;
         at++) {
        unsigned version = load16(at + NUMBER, false);
        if (version >= 9000 && version < 30000 && version % 10 == 0 && version % 1000 < 200 &&
            !memcmp(at + REST, rest, LENGTH - REST))
            return version / 1000;
    }
    return 0;
}

static bool has_runtime_message(const struct object *object)
{
    struct span constants =
        object->sections.count ? bytes_of_section(object, ".rodata") : object->image;
    return constants.size &&
           memmem(constants.data, constants.size, RUNTIME_MESSAGE, strlen(RUNTIME_MESSAGE));
}

/* Every static runtime imports dlvsym, which spares almost all other files the search. */
static unsigned static_runtime_of(const struct object *object, bool has_kernels)
{
    struct span code;
    if (object->header.e_machine != EM_X86_64 || !object_imports(object, "dlvsym") ||
        !(has_kernels || has_runtime_message(object)))
        return 0;
    list_each (segment, object->segments)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            span_slice(object->image, segment->p_offset, segment->p_filesz, &code))
            return runtime_in_code(code);
    return 0;
}

bool read_cuda_needs(struct object *object, const struct nvidia_table *table, struct arena *arena,
                     struct cuda_needs *needs, struct eltool_error *error)
{
    struct gathering gathering = {table, .arena = arena};
    bool is_read = gather_member(object, NULL, &gathering, error);
    *needs =
        (struct cuda_needs){gathering.builds, .runtime = runtime_called(object->dynamic.soname)};
    needs->holds_runtime = needs->runtime;
    list_each (need, object->dynamic.needs)
        needs->runtime = MAX(needs->runtime, runtime_called(need->value));
    if (!is_read || needs->runtime || !object->dynamic.needs.count)
        return is_read;
    if (!object_hash_table(object, error))
        return false;
    needs->runtime = static_runtime_of(object, needs->builds.count);
    needs->holds_runtime = needs->runtime;
    return true;
}

unsigned oldest_driver(const struct nvidia_table *table, const struct cuda_needs *needs)
{
    unsigned for_code = needs->builds.count ? UINT_MAX : 0;
    list_each (build, needs->builds)
        for_code = MIN(for_code, build->driver);
    return MAX(for_code, driver_for_runtime(table, needs->runtime));
}

/* ---- The public view ---- */

struct listing {
    eltool_gpu_code_visitor *visit;
    void *data;
    const char *member;
};

static void list_code(const struct eltool_gpu_code *code, void *data)
{
    const struct listing *listing = data;
    struct eltool_gpu_code record = *code;
    record.member = listing->member;
    listing->visit(&record, listing->data);
}

static bool list_member(struct object *object, const char *member, void *data,
                        struct eltool_error *error)
{
    struct listing *listing = data;
    listing->member = member;
    return each_gpu_code(object, list_code, listing, error);
}

bool eltool_file_gpu_code(struct eltool_file *file, eltool_gpu_code_visitor *visit, void *data,
                          struct eltool_error *error)
{
    struct listing listing = {visit, .data = data};
    return file_answered(file, object_each_member(file->object, list_member, &listing, error),
                         error);
}

bool eltool_file_gpus(struct eltool_file *file, eltool_gpu_visitor *visit, void *data,
                      struct eltool_error *error)
{
    struct arena arena = {0};
    struct nvidia_table table = read_nvidia_table(&arena);
    struct gathering gathering = {&table, .arena = &arena};
    bool is_read = file_answered(
        file, object_each_member(file->object, gather_member, &gathering, error), error);
    list_each (gpu, table.gpus) {
        const struct gpu_build *build =
            is_read ? build_for(&table, gathering.builds, gpu->capability) : NULL;
        const char *name = build ? build_name(build, &arena) : NULL;
        if (name && !arena.exhausted)
            visit(&(struct eltool_gpu){gpu->capability, gpu->examples, name, !build->is_ptx,
                                       build->driver},
                  data);
    }
    is_read = is_read && arena_held(&arena, file->object->path, error);
    arena_release(&arena);
    return is_read;
}
