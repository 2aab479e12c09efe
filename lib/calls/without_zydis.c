/* Stands in for the files that decode x86-64, in a build without Zydis 4. */
#include "calls/footprint.h"
#include "calls/tracker.h"

static bool refuse(const struct object *object, struct eltool_error *error)
{
    return fail(error, ELTOOL_UNSUPPORTED, object->path,
                "has x86-64 code, and this eltool was built without Zydis 4, which decodes that; "
                "use the portable eltool, or build eltool with Zydis 4");
}

bool decode_x86_64(struct call_search *search, struct eltool_error *error)
{
    return refuse(search->object, error);
}

bool follow_x86_64(struct tracker *tracker, struct span bytes, struct eltool_error *error)
{
    (void)bytes;
    return refuse(tracker->object, error);
}

bool find_footprint(const struct call_search *search, uint64_t function,
                    struct footprint *footprint, struct eltool_error *error)
{
    (void)function;
    *footprint = (struct footprint){0};
    return refuse(search->object, error);
}

bool find_stack_growth(const struct call_search *search, uint64_t call, uint64_t *growth,
                       struct eltool_error *error)
{
    (void)call;
    *growth = 0;
    return refuse(search->object, error);
}
