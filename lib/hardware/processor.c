#include "hardware/processor.h"

#include <inttypes.h>
#include <sys/param.h>

#include "elf/linkage.h"

#define GO_SETTING "build\tGOAMD64=v"

/* Go's runtime refuses to start below the level that it was built for. */
static unsigned level_of_go(const struct object *object)
{
    struct span settings = object->sections.count || !object->notes.go
                               ? bytes_of_section(object, ".go.buildinfo")
                               : object->image;
    const unsigned char *found =
        settings.size ? memmem(settings.data, settings.size - 1, GO_SETTING, strlen(GO_SETTING))
                      : NULL;
    unsigned level = found ? (unsigned)found[strlen(GO_SETTING)] - '0' : 0;
    return level > BASELINE && level <= HIGHEST_LEVEL ? level : 0;
}

bool read_processor_needs(struct object *object, const char *init, struct arena *arena,
                          struct processor_needs *needs, struct eltool_error *error)
{
    uint32_t noted = object->notes.x86_isa_needed;
    *needs = (struct processor_needs){0};
    if (object->header.e_machine != EM_X86_64 || object->swapped)
        return true;
    needs->by_note = noted > 1 ? MIN(32U - (unsigned)__builtin_clz(noted), HIGHEST_LEVEL) : 0;
    if (!object_read_sections(object, error) ||
        (object->dynamic.present && !object_hash_table(object, error)))
        return false;
    needs->by_go = level_of_go(object);
    return read_needs_of_code(object, init, arena, needs, error);
}

bool chooses_at_run_time(const struct object *object)
{
    static const char xgetbv[] = "\x0f\x01\xd0";
    struct span code;
    list_each (segment, object->segments)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            span_slice(object->image, segment->p_offset, segment->p_filesz, &code) && code.size)
            return memmem(code.data, code.size, xgetbv, strlen(xgetbv));
    return false;
}

unsigned highest_level(const struct processor_needs *needs)
{
    return MAX(MAX(needs->by_note, needs->by_go),
               MAX(needs->on_every_path.level, needs->by_most_functions.level));
}

const char *level_name(unsigned level)
{
    static const char *const names[] = {"x86-64", "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
    return names[level];
}

const char *instruction_in_words(struct object *object, const struct level_need *need,
                                 struct arena *arena)
{
    struct eltool_error error = {0};
    const struct functions *functions = object_functions(object, &error);
    const struct function *function = functions ? function_holding(functions, need->address) : NULL;
    keep_lack_of_memory(arena, &error);
    return function ? arena_printf(arena, "%s in %.120s", need->instruction, function->name)
                    : arena_printf(arena, "%s at 0x%" PRIx64, need->instruction, need->address);
}
