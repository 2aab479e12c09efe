#include "check/hardening.h"

#include <inttypes.h>

#include "check/report.h"

void check_executable_stack(struct check *check)
{
    if (object_wants_executable_stack(check->object))
        report(check, "PT_GNU_STACK",
               "link it with -Wl,-z,noexecstack, and give assembly files a .note.GNU-stack section",
               "%s",
               object_segment(check->object, PT_GNU_STACK)
                   ? "asks for an executable stack"
                   : "has no PT_GNU_STACK, and so gets an executable stack");
}

void check_text_relocations(struct check *check)
{
    if (object_has_text_relocations(check->object))
        report(check, "DT_TEXTREL", "compile with -fPIC, and find the object with -Wl,-z,text",
               "has relocations in read-only code");
}

void check_writable_code(struct check *check)
{
    list_each (segment, check->object->segments)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W && segment->p_flags & PF_X)
            report(check, "PT_LOAD", "link without -N, and keep code out of writable sections",
                   "the segment at %#" PRIx64 " is writable and executable", segment->p_vaddr);
}

/* These rules are about C's memory errors and its linkers' options, and Go has neither. */
static bool is_dynamic_c(const struct object *object)
{
    return !object->notes.go && object->kind != ELTOOL_KIND_STATIC_PROGRAM;
}

void check_pie(struct check *check)
{
    if (is_dynamic_c(check->object) && check->object->header.e_type == ET_EXEC)
        report(check, "ET_EXEC", "compile with -fPIE and link with -pie",
               "is loaded at a fixed address");
}

static bool has_writable_segment(const struct object *object)
{
    list_each (segment, object->segments)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            return true;
    return false;
}

void check_relro(struct check *check)
{
    const struct object *object = check->object;
    if (!object->notes.go && has_writable_segment(object) && !object_segment(object, PT_GNU_RELRO))
        report(check, "PT_GNU_RELRO", "link it with -Wl,-z,relro",
               "leaves its relocated data writable");
}

void check_bind_now(struct check *check)
{
    if (is_dynamic_c(check->object) && !object_binds_now(check->object))
        report(check, "DF_BIND_NOW", "link it with -Wl,-z,now",
               "allows lazy binding, which leaves PLT slots writable");
}

void check_branch_protection(struct check *check)
{
    enum {
        X86_BOTH = GNU_PROPERTY_X86_FEATURE_1_IBT | GNU_PROPERTY_X86_FEATURE_1_SHSTK
    };
    const struct object *object = check->object;
    uint16_t machine = object->notes.go ? EM_NONE : object->header.e_machine;
    uint32_t features = object->notes.features;
    if ((machine == EM_X86_64 || machine == EM_386) && (features & X86_BOTH) != X86_BOTH)
        report(check, features & GNU_PROPERTY_X86_FEATURE_1_IBT ? "SHSTK" : "IBT",
               "compile all of it with -fcf-protection, and find the rest with "
               "-Wl,-z,cet-report=warning",
               "is not marked for IBT and SHSTK");
    if (machine == EM_AARCH64 && !(features & GNU_PROPERTY_AARCH64_FEATURE_1_BTI))
        report(check, "BTI", "compile all of it with -mbranch-protection=standard",
               "is not marked for BTI");
}
