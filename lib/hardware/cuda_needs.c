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
};

/* The driver links relocatable code when it loads that, but not LTO IR. */
static void gather(const struct eltool_gpu_code *code, void *data)
{
    struct gathering *gathering = data;
    if (code->has_kernels && code->kind != ELTOOL_GPU_LTO && gathering->builds.count < MOST_BUILDS)
        add_build(gathering->arena, &gathering->builds,
                  (struct gpu_build){
                      code->kind == ELTOOL_GPU_PTX, code->capability, *code->suffix,
                      MAX(driver_for_ptx(gathering->table, code->ptx_version),
                          same_text(code->compression, "zstd") ? FIRST_DRIVER_WITH_ZSTD : 0U)});
}

/* ---- The runtime ---- */

/* Of libcudart.so.12 or libcudart.so.11.0, perhaps with the hash that auditwheel adds. */
static unsigned runtime_called(const char *name)
{
    bool is_runtime = is_word_of("libcudart.so.[0-9]* libcudart-*.so.[0-9]*", name);
    return is_runtime ? (unsigned)MIN(strtoul(strstr(name, ".so.") + strlen(".so."), NULL, 10), 99)
                      : 0;
}

/*
 * cudaRuntimeGetVersion stores a number such as 12090 through its argument, and returns 0. The
 * search runs backwards, since the runtime is linked after the file's own code.
 */
static unsigned runtime_in_code(struct span code)
{
    enum {
        STORE = 0xc7,
        THROUGH_RDI = 0x07,
        NUMBER = 2,
        REST = 4,
        LENGTH = 8
    };
    for (const unsigned char *at = code.data + (code.size < LENGTH ? 0 : code.size - LENGTH + 1);
         at > code.data && (at = memrchr(code.data, STORE, (size_t)(at - code.data)));) {
        unsigned version = load16(at + NUMBER, false);
        if (at[1] == THROUGH_RDI && version >= 9000 && version < 30000 && version % 10 == 0 &&
            version % 1000 < 200 && !memcmp(at + REST, "\0\0\x31\xc0", LENGTH - REST))
            return version / 1000;
    }
    return 0;
}

static bool has_runtime_message(const struct object *object)
{
    struct span constants = object->image;
    list_each (section, object->sections)
        if (same_text(section->name, ".rodata"))
            span_slice(object->image, section->header.sh_offset, section->header.sh_size,
                       &constants);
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

static bool read_runtime(struct object *object, struct cuda_needs *needs,
                         struct eltool_error *error)
{
    needs->runtime = runtime_called(object->dynamic.soname);
    list_each (need, object->dynamic.needs)
        needs->runtime = MAX(needs->runtime, runtime_called(need->value));
    if (needs->runtime || !object->dynamic.needs.count)
        return true;
    if (!object_hash_table(object, error))
        return false;
    needs->is_runtime_static = (needs->runtime = static_runtime_of(object, needs->builds.count));
    return true;
}

bool read_cuda_needs(struct object *object, const struct nvidia_table *table, struct arena *arena,
                     struct cuda_needs *needs, struct eltool_error *error)
{
    struct gathering gathering = {table, .arena = arena};
    bool is_read = each_gpu_code(object, gather, &gathering, error);
    *needs = (struct cuda_needs){.builds = gathering.builds};
    return is_read && read_runtime(object, needs, error);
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

static void tell_of_gpu(const struct gathering *gathering, const struct gpu *gpu, unsigned runtime,
                        eltool_gpu_visitor *visit, void *data)
{
    const struct gpu_build *build = build_for(gathering->table, gathering->builds, gpu->capability);
    if (build)
        visit(
            &(struct eltool_gpu){gpu->capability, gpu->examples,
                                 build_name(build, gathering->arena), !build->is_ptx,
                                 MAX(build->driver, driver_for_runtime(gathering->table, runtime))},
            data);
}

bool eltool_file_gpus(struct eltool_file *file, eltool_gpu_visitor *visit, void *data,
                      struct eltool_error *error)
{
    struct arena arena = {0};
    struct nvidia_table table = read_nvidia_table(&arena);
    struct gathering gathering = {&table, .arena = &arena};
    struct cuda_needs needs = {0};
    bool is_read = eltool_file_gpu_code(file, gather, &gathering, error);
    needs.builds = gathering.builds;
    is_read = is_read && read_runtime(file->object, &needs, error) &&
              arena_held(&arena, file->object->path, error);
    list_each (gpu, table.gpus)
        if (is_read)
            tell_of_gpu(&gathering, gpu, needs.runtime, visit, data);
    is_read = is_read && arena_held(&arena, file->object->path, error);
    arena_release(&arena);
    return is_read;
}
