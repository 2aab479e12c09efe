/* Kernels that fit none of the target's GPUs, and CUDA that is too new for its driver. */
#include <limits.h>
#include <sys/param.h>

#include "check/rules/rules.h"

enum {
    MOST_BUILDS_NAMED = 6
};

/* cuda-compat brings a newer libcuda, whose file has the driver's version. */
static unsigned driver_of_target(const struct check *check)
{
    unsigned branch = check->platform.cuda_driver;
    member_list shipped = members_called(check->survey, "libcuda.so.1");
    list_each (member, shipped)
        if (branch && matches_glob("libcuda.so.[0-9][0-9][0-9].*", (*member)->name))
            branch =
                MAX(branch, (unsigned)strtoul((*member)->name + strlen("libcuda.so."), NULL, 10));
    return branch ? branch : UINT_MAX;
}

static const char *builds_in_words(struct check *check, build_list builds)
{
    text_list names = {0};
    list_each (build, builds)
        list_add(&check->arena, &names, build_name(build, &check->arena));
    return join_texts(&check->arena, names, MOST_BUILDS_NAMED);
}

static const char *gencode_for(struct check *check, unsigned gpu)
{
    return words(check, "-gencode arch=compute_%u,code=sm_%u", gpu, gpu);
}

static void check_kernels(struct check *check, const struct code_file *file,
                          const struct cuda_needs *needs)
{
    const struct nvidia_table *table = &check->judging->nvidia;
    list_each (gpu, check->platform.gpus)
        if (needs->builds.count && !build_for(table, needs->builds, *gpu))
            report(check, words(check, "sm_%u", *gpu),
                   words(check, "build it with %s", gencode_for(check, *gpu)),
                   "%s kernels for %s, and none for the GPU %s",
                   with_actor(check, file->module, "has"), builds_in_words(check, needs->builds),
                   gpu_in_words(table, *gpu, &check->arena))
                ->spares_optional_plugin = true;
}

static void check_driver_for_build(struct check *check, const struct code_file *file,
                                   const struct gpu_build *build, unsigned gpu)
{
    if (!build || build->driver <= driver_of_target(check))
        return;
    const char *other = !build->is_ptx ? "build it with --compress-mode=none"
                        : gpu          ? words(check, "add %s", gencode_for(check, gpu))
                                       : "add a cubin for each GPU";
    report(check, words(check, "%u", build->driver),
           words(check, "use driver %u or newer, or %s", build->driver, other),
           "%s %s %s, which driver %u cannot read", with_actor(check, file->module, "has"),
           build->is_ptx ? "only the PTX" : "a compressed cubin for",
           build_name(build, &check->arena), driver_of_target(check))
        ->spares_optional_plugin = true;
}

static void check_driver(struct check *check, const struct code_file *file,
                         const struct cuda_needs *needs)
{
    const struct nvidia_table *table = &check->judging->nvidia;
    unsigned branch = driver_for_runtime(table, needs->runtime);
    size_t earlier = check->findings.count;
    const struct gpu_build *oldest = NULL;
    if (branch > driver_of_target(check)) {
        report(check, words(check, "%u", branch),
               words(check, "use driver %u or newer, ship cuda-compat, or build with an older CUDA",
                     branch),
               "%s the runtime of CUDA %u, which is too new for driver %u",
               with_actor(check, file->module, needs->is_runtime_static ? "holds" : "uses"),
               needs->runtime, driver_of_target(check))
            ->spares_optional_plugin = true;
        return;
    }
    list_each (gpu, check->platform.gpus)
        if (check->findings.count == earlier)
            check_driver_for_build(check, file, build_for(table, needs->builds, *gpu), *gpu);
    list_each (build, needs->builds)
        oldest = !oldest || build->driver < oldest->driver ? build : oldest;
    if (!check->platform.gpus.count)
        check_driver_for_build(check, file, oldest, 0);
}

typedef void cuda_test(struct check *check, const struct code_file *file,
                       const struct cuda_needs *needs);

static void test_each_file(struct check *check, cuda_test *test)
{
    struct cuda_needs needs;
    code_file_list files = code_files_of(check);
    list_each (file, files)
        if (!(check->failed =
                  check->failed || !read_cuda_needs(file->object, &check->judging->nvidia,
                                                    &check->arena, &needs, check->error)))
            test(check, file, &needs);
}

void check_gpu_code(struct check *check)
{
    test_each_file(check, check_kernels);
}

void check_cuda_driver(struct check *check)
{
    test_each_file(check, check_driver);
}

void compare_cuda_needs(struct check *check, const struct cuda_needs *old)
{
    const struct nvidia_table *table = &check->judging->nvidia;
    struct cuda_needs now;
    if ((check->failed = !read_cuda_needs(check->object, table, &check->arena, &now, check->error)))
        return;
    list_each (gpu, table->gpus) {
        if (!now.builds.count || !gpu->examples ||
            !build_for(table, old->builds, gpu->capability) ||
            build_for(table, now.builds, gpu->capability))
            continue;
        report(check, words(check, "sm_%u", gpu->capability),
               words(check, "build it with %s, or renew the baseline",
                     gencode_for(check, gpu->capability)),
               "no longer has kernels for the GPU %s",
               gpu_in_words(table, gpu->capability, &check->arena))
            ->cause = check->path;
    }
    unsigned before = oldest_driver(table, old), branch = oldest_driver(table, &now);
    if (branch > before)
        report(check, words(check, "driver %u", branch),
               "make sure that every target has it, and renew the baseline",
               "now needs NVIDIA's driver %u%s", branch,
               before ? words(check, ", where %u was enough", before) : "");
}
