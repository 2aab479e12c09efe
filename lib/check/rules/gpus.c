/* Kernels that fit none of the target's GPUs, and CUDA that is too new for its driver. */
#include <sys/param.h>

#include "check/rules/rules.h"

enum {
    MOST_BUILDS_NAMED = 8,
    OLDEST_GPU_OF_CUDA_13 = 75
};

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
                   words(check, "build it with %s%s", gencode_for(check, *gpu),
                         *gpu < OLDEST_GPU_OF_CUDA_13 ? " and CUDA 12 or older" : ""),
                   "%s kernels for %s, and none for the GPU %s",
                   with_actor(check, file->module, "has"), builds_in_words(check, needs->builds),
                   gpu_in_words(table, *gpu, &check->arena))
                ->unless_optional = true;
}

/* The code that asks most of the driver, among the code that the target would use. */
struct hardest_code {
    const struct gpu_build *build;
    unsigned gpu; /* 0 if the target's GPUs are not known */
};

static struct hardest_code hardest_code(const struct check *check, build_list builds)
{
    struct hardest_code hardest = {0};
    list_each (gpu, check->platform.gpus) {
        const struct gpu_build *build = build_for(&check->judging->nvidia, builds, *gpu);
        if (build && (!hardest.build || build->driver > hardest.build->driver))
            hardest = (struct hardest_code){build, *gpu};
    }
    list_each (build, builds)
        if (!check->platform.gpus.count &&
            (!hardest.build || build->driver < hardest.build->driver))
            hardest.build = build;
    return hardest;
}

static struct finding *report_code(struct check *check, const struct code_file *file,
                                   struct hardest_code code)
{
    const struct gpu_build *build = code.build;
    const char *other = !build->is_ptx ? "build it with --compress-mode=none"
                        : code.gpu     ? words(check, "add %s", gencode_for(check, code.gpu))
                                       : "add a cubin for each GPU";
    return report(check, words(check, "%u", build->driver),
                  words(check, "use driver %u or newer, or %s", build->driver, other),
                  "%s %s %s%s%s, which driver %u cannot read",
                  with_actor(check, file->module, "has"),
                  build->is_ptx ? "only the PTX" : "the compressed cubin",
                  build_name(build, &check->arena), code.gpu ? " for the GPU " : "",
                  code.gpu ? gpu_in_words(&check->judging->nvidia, code.gpu, &check->arena) : "",
                  check->judging->cuda_driver);
}

static void check_driver(struct check *check, const struct code_file *file,
                         const struct cuda_needs *needs)
{
    struct hardest_code code = hardest_code(check, needs->builds);
    unsigned offered = check->judging->cuda_driver,
             for_runtime = driver_for_runtime(&check->judging->nvidia, needs->runtime);
    unsigned branch = MAX(for_runtime, code.build ? code.build->driver : 0);
    if (for_runtime > offered)
        report(check, words(check, "%u", branch),
               words(check, "use driver %u or newer, ship cuda-compat, or build with an older CUDA",
                     branch),
               "%s the runtime of CUDA %u, which is too new for driver %u",
               with_actor(check, file->module, needs->holds_runtime ? "holds" : "uses"),
               needs->runtime, offered)
            ->unless_optional = true;
    else if (code.build && branch > offered)
        report_code(check, file, code)->unless_optional = true;
}

typedef void cuda_test(struct check *check, const struct code_file *file,
                       const struct cuda_needs *needs);

static void test_each_file(struct check *check, cuda_test *test)
{
    struct cuda_needs needs;
    code_file_list files = code_files_of(check);
    list_each (file, files) {
        check->failed = !read_cuda_needs(file->object, &check->judging->nvidia, &check->arena,
                                         &needs, check->error);
        if (check->failed)
            return;
        test(check, file, &needs);
    }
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
    check->failed = !read_cuda_needs(check->object, table, &check->arena, &now, check->error);
    if (check->failed)
        return;
    list_each (gpu, table->gpus) {
        if (!gpu->examples || !build_for(table, old->builds, gpu->capability) ||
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
