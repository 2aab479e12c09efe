/* Code that needs a newer processor than the target's, and segments that need smaller pages. */
#include <inttypes.h>
#include <sys/param.h>

#include "check/rules/rules.h"
#include "hardware/processor.h"

enum {
    ANDROID_PAGE = 16384
};

code_file_list code_files_of(struct check *check)
{
    code_file_list files = {0};
    list_add(&check->arena, &files,
             (struct code_file){check->object, check->process ? check->process->file : NULL,
                                .path = check->path});
    for (size_t i = 0; check->process && i < check->process->modules.count; i++) {
        const struct module *module = check->process->modules.items[i];
        if (answers_for(check, module) && module != check->process->file)
            list_add(&check->arena, &files,
                     (struct code_file){module->object, module, module->public.path});
    }
    return files;
}

/* ---- isa-level ---- */

/* This machine's own processor says nothing about the target of a package. */
static unsigned level_of_target(const struct check *check)
{
    struct loader *loader = check->process->loader;
    unsigned level =
        BASELINE + (unsigned)(loader_processor(loader)->level - loader->machine->levels);
    if (check->target->cpu_level)
        return level;
    return MAX(check->target->foreign ? level : BASELINE, declared_cpu_level(&check->platform));
}

static void report_level(struct check *check, const struct code_file *file, unsigned level,
                         const char *evidence, bool is_certain)
{
    const char *offered = level_name(level_of_target(check));
    const char *advice = file->object->notes.go
                             ? words(check, "build it with GOAMD64=v%u", level_of_target(check))
                             : words(check, "compile it with -march=%s", offered);
    struct finding *finding =
        report(check, level_name(level),
               check->target->cpu_level ? advice
                                        : words(check, "%s, or name the target with --cpu", advice),
               "%s an %s processor%s, and the target's is %s",
               with_actor(check, file->module, "needs"), level_name(level), evidence, offered);
    finding->is_error = is_certain;
    /* A library such as NumPy that chooses among processors has set its floor at v2 on purpose. */
    finding->is_hygiene =
        level == 2 && !check->target->cpu_level && chooses_at_run_time(file->object);
    finding->unless_other_builds = file->object == check->object;
}

static void check_level_of(struct check *check, const struct code_file *file)
{
    struct processor_needs needs;
    unsigned offered = level_of_target(check);
    const char *init = file->object == check->object ? init_function_of(check->member) : NULL;
    check->failed = !read_processor_needs(file->object, init, &check->arena, &needs, check->error);
    if (check->failed)
        return;
    const struct level_need *path = &needs.on_every_path, *most = &needs.by_most_functions;
    if (needs.by_note > offered || needs.by_go > offered)
        report_level(check, file, MAX(needs.by_note, needs.by_go), "", true);
    else if (path->level > offered)
        report_level(check, file, path->level,
                     words(check, " for %s, on every path through %s",
                           instruction_in_words(file->object, path, &check->arena), path->start),
                     true);
    else if (most->level > offered)
        report_level(check, file, most->level,
                     words(check, " for nearly all its vector code, such as %s",
                           instruction_in_words(file->object, most, &check->arena)),
                     false);
    else if (needs.is_code_unread)
        report(check, "Zydis", "use the portable eltool, or disable isa-level",
               "may need a newer processor: without Zydis 4, its instructions were not read")
            ->is_error = false;
}

void check_isa_level(struct check *check)
{
    if (check->object->header.e_machine != EM_X86_64 || level_of_target(check) == HIGHEST_LEVEL)
        return;
    code_file_list files = code_files_of(check);
    list_each (file, files)
        if (!check->failed && !strstr(file->path, HWCAPS_FOLDER))
            check_level_of(check, file);
}

/* ---- page-size and small-pages ---- */

static struct finding *check_pages(struct check *check, uint64_t size, const char *whose)
{
    if (largest_page_for(check->object) >= size)
        return NULL;
    return report(check, "PT_LOAD",
                  words(check, "link it with -Wl,-z,max-page-size=%" PRIu64, size),
                  "is not aligned for pages of %" PRIu64 " bytes%s", size, whose);
}

void check_page_size(struct check *check)
{
    check_pages(check, check->platform.page_size, "");
}

void check_small_pages(struct check *check)
{
    const struct fit *fit = &check->member->fit;
    struct finding *finding = NULL;
    if (fit->is_in_android_package && check->object->word == sizeof(uint64_t) &&
        (finding = check_pages(check,
                               check->platform.page_size ? check->platform.page_size : ANDROID_PAGE,
                               ", as Android has them")))
        finding->is_error = true;
    if (!fit->built_for && !check->platform.page_size &&
        check->object->header.e_machine == EM_AARCH64 &&
        (finding = check_pages(check, LARGEST_PAGE, ", as some AArch64 kernels have them")))
        finding->is_for_builder = true;
}
