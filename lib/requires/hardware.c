#include "requires/hardware.h"

#include <inttypes.h>

#include "hardware/processor.h"

bool read_hardware_needs(const struct nvidia_table *table, struct object *object,
                         struct arena *arena, struct hardware_needs *needs,
                         struct eltool_error *error)
{
    struct processor_needs processor = {0};
    unsigned machine = object->header.e_machine;
    bool has_large_pages = machine == EM_AARCH64 || machine == EM_PPC64 ||
                           (machine == EM_X86_64 && needs->member->fit.is_in_android_package);
    if (has_large_pages && largest_page_for(object) < LARGEST_PAGE)
        needs->page_size = largest_page_for(object);
    if (!read_processor_needs(object, init_function_of(needs->member), arena, &processor, error))
        return false;
    needs->is_code_unread = processor.is_code_unread;
    needs->cpu_level = highest_level(&processor);
    const struct level_need *shown = processor.on_every_path.level == needs->cpu_level
                                         ? &processor.on_every_path
                                         : &processor.by_most_functions;
    if (needs->cpu_level && shown->level == needs->cpu_level)
        needs->instruction = instruction_in_words(object, shown, arena);
    return read_cuda_needs(object, table, arena, &needs->cuda, error);
}

static bool serves_all(hardware_list files, const struct nvidia_table *table,
                       const struct gpu_build *build)
{
    list_each (file, files)
        if ((*file)->cuda.builds.count &&
            !build_for(table, (*file)->cuda.builds, build->capability))
            return false;
    return true;
}

static const struct member *first_with(hardware_list files, const struct gpu_build *build)
{
    list_each (file, files)
        list_each (own, (*file)->cuda.builds)
            if (!compare_builds(own, build))
                return (*file)->member;
    return NULL;
}

/* Files that have no GPU in common are meant to be chosen among. */
static build_list builds_for_all(hardware_list files, const struct nvidia_table *table,
                                 struct arena *arena)
{
    build_list common = {0}, all = {0};
    list_each (file, files)
        list_each (build, (*file)->cuda.builds)
            add_build(arena, &all, *build);
    list_each (build, all)
        if (serves_all(files, table, build))
            list_add(arena, &common, *build);
    return common.count ? common : all;
}

void summarize_hardware(const struct survey *survey, hardware_list files,
                        const struct nvidia_table *table, struct arena *arena, row_adder *add,
                        void *data)
{
    const struct hardware_needs none = {0}, *cpu = &none, *pages = &none, *driver = &none;
    const struct member *unread = NULL;
    list_each (each, files) {
        const struct hardware_needs *file = *each;
        unread = !unread && file->is_code_unread ? file->member : unread;
        if (file->cpu_level > cpu->cpu_level && !is_one_of_many_builds(survey, file->member, false))
            cpu = file;
        pages = file->page_size && (!pages->page_size || file->page_size < pages->page_size)
                    ? file
                    : pages;
        driver =
            oldest_driver(table, &file->cuda) > oldest_driver(table, &driver->cuda) ? file : driver;
    }
    if (cpu->member)
        add(data, ELTOOL_REQUIRES_CPU, level_name(cpu->cpu_level), cpu->member, cpu->instruction);
    else if (unread)
        add(data, ELTOOL_REQUIRES_CPU, "unknown", unread, "Zydis 4 to be read");
    if (pages->member)
        add(data, ELTOOL_REQUIRES_PAGE_SIZE, arena_printf(arena, "%" PRIu64, pages->page_size),
            pages->member, NULL);
    build_list builds = builds_for_all(files, table, arena);
    unsigned branch = oldest_driver(table, &driver->cuda);
    list_each (build, builds)
        add(data, ELTOOL_REQUIRES_GPU, build_name(build, arena), first_with(files, build),
            build->driver > branch ? arena_printf(arena, "driver %u for that", build->driver)
                                   : NULL);
    if (driver->member)
        add(data, ELTOOL_REQUIRES_CUDA_DRIVER, arena_printf(arena, "%u", branch), driver->member,
            driver_for_runtime(table, driver->cuda.runtime) == branch
                ? arena_printf(arena, "CUDA %u", driver->cuda.runtime)
                : "that to read its kernels");
}
