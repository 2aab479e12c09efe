/* A copy's memory: its segments, their protection, and its TLS. */
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "exec/copy/copy.h"
#include "exec/copy/memfd_library.h"
#include "exec/copy/tls.h"

static bool reserve(struct eltool_copy *copy, const struct eltool_step *step)
{
    size_t slack = step->alignment - (size_t)getpagesize();
    char *room = mmap(NULL, step->size + slack, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return false;
    copy->bias = round_up((uintptr_t)room - step->address, step->alignment);
    copy->start = (char *)(copy->bias + step->address);
    copy->size = step->size;
    size_t before = (size_t)(copy->start - room);
    if (before)
        munmap(room, before);
    if (slack > before)
        munmap(copy->start + copy->size, slack - before);
    return true;
}

static bool map(const struct eltool_copy *copy, const struct eltool_step *step, int descriptor)
{
    return mmap((void *)(copy->bias + step->address), step->size, step->protection,
                MAP_PRIVATE | MAP_FIXED, descriptor, (off_t)step->file_offset) != MAP_FAILED;
}

/* The whole pages come from the reservation, and are zero already. */
static bool zero_fill(const struct eltool_copy *copy, const struct eltool_step *step)
{
    uint64_t start = copy->bias + step->address, page = round_up(start, (uint64_t)getpagesize());
    memset((void *)start, 0, MIN(step->size, page - start));
    return start + step->size <= page ||
           mprotect((void *)page, start + step->size - page, step->protection) == 0;
}

static bool take_step(struct eltool_copy *copy, const struct eltool_step *step, int descriptor)
{
    switch (step->kind) {
    case ELTOOL_STEP_RESERVE:
        return reserve(copy, step);
    case ELTOOL_STEP_MAP:
        return map(copy, step, descriptor);
    case ELTOOL_STEP_ZERO_FILL:
        return zero_fill(copy, step);
    default:
        return true;
    }
}

/* Only the user's own plan keeps a descriptor, since a group may have hundreds of plans. */
bool map_copy(struct eltool_copy *copy, struct eltool_error *error)
{
    const struct eltool_plan *plan = copy->plan;
    const Elf64_Phdr *dynamic = object_segment(object_of(plan), PT_DYNAMIC);
    int descriptor =
        plan->descriptor >= 0 ? plan->descriptor : file_reopen(&object_of(plan)->file, error);
    bool done = descriptor >= 0;
    list_each (step, plan->steps)
        done = done && (take_step(copy, step, descriptor) || fail_system(error, plan->path, errno));
    if (descriptor != plan->descriptor)
        close(descriptor);
    copy->link_map =
        (struct link_map){copy->bias, (char *)plan->full_path,
                          .l_ld = dynamic ? (void *)(copy->bias + dynamic->p_vaddr) : NULL};
    return done;
}

static bool put_tls_in_proxy(struct eltool_copy *copy, const struct eltool_step *step)
{
    struct memfd_contents contents = {.alignment = alignment_of(copy->plan),
                                      .tls = step,
                                      .tls_image = (const void *)(copy->bias + step->address),
                                      .is_tls_static = copy->wants_static_tls};
    return open_memfd_library(&copy->proxy, &contents) &&
           dlinfo(copy->proxy.handle, RTLD_DI_TLS_MODID, &copy->tls_module) == 0;
}

/* gdb finds only the blocks that the system's loader has made. */
static bool allocate_dynamic_tls(struct eltool_copy *copy, const struct eltool_step *step,
                                 struct eltool_error *error)
{
    return (is_debugged() && put_tls_in_proxy(copy, step)) || add_tls_module(copy, step, error);
}

/* Only the system's loader can give a block the same offset in every thread. */
static bool allocate_static_tls(struct eltool_copy *copy, const struct eltool_step *step,
                                struct eltool_error *error)
{
    if (put_tls_in_proxy(copy, step)) {
        copy->tls_block = memfd_tls_offset(&copy->proxy);
        return true;
    }
    int failure = errno;
    const char *cause = dlerror();
    if (!cause)
        return fail_system(error, copy->plan->path, failure);
    if (!strstr(cause, "TLS"))
        return refuse(error, copy->plan->path,
                      "has initial-exec TLS, for which /proc must be mounted: %s", cause);
    return refuse(error, copy->plan->path,
                  "has %" PRIu64
                  " bytes of initial-exec TLS, and the system's loader has no more room; raise "
                  "glibc.rtld.optional_static_tls in GLIBC_TUNABLES, or build it with "
                  "-ftls-model=global-dynamic",
                  step->size);
}

bool allocate_tls(struct eltool_copy *copy, struct eltool_error *error)
{
    list_each (step, copy->plan->steps)
        if (step->kind == ELTOOL_STEP_TLS)
            return copy->wants_static_tls ? allocate_static_tls(copy, step, error)
                                          : allocate_dynamic_tls(copy, step, error);
    return true;
}

bool protect_copy(const struct eltool_copy *copy, struct eltool_error *error)
{
    list_each (step, copy->plan->steps)
        if (step->kind == ELTOOL_STEP_PROTECT &&
            mprotect((void *)(copy->bias + step->address), step->size, step->protection) != 0)
            return fail_system(error, copy->plan->path, errno);
    return true;
}

void unmap_copy(struct eltool_copy *copy)
{
    remove_tls_module(copy);
    close_memfd_library(&copy->proxy);
    if (copy->thunks)
        munmap(copy->thunks, 1);
    if (copy->lazy_stubs)
        munmap(copy->lazy_stubs, copy->lazy_stubs_size);
    if (copy->start)
        munmap(copy->start, copy->size);
}
