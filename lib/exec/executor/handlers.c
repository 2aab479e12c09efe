/* What an executor's child does for each request. */
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "exec/copy/copy.h"
#include "exec/executor/child.h"

struct task {
    struct service *service;
    const uint64_t *words;
    char *bytes;
    size_t size;
    struct message reply;
    struct eltool_error *error;
};

static bool make_room(struct task *task, size_t size)
{
    task->reply.header.size = size;
    task->reply.bytes = calloc(size + 1, 1);
    return task->reply.bytes || fail_memory(task->error, NULL);
}

static bool succeeded(struct task *task, bool did)
{
    return did || fail_system(task->error, NULL, errno);
}

static bool describe(struct task *task)
{
    struct utsname system;
    task->reply.header.words[0] = (uint64_t)getpagesize();
    if (!succeeded(task, uname(&system) == 0) || !make_room(task, strlen(system.machine)))
        return false;
    memcpy(task->reply.bytes, system.machine, task->reply.header.size);
    return true;
}

static bool reserve(struct task *task)
{
    void *start =
        mmap(NULL, task->words[0], PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    task->reply.header.words[0] = (uintptr_t)start;
    return succeeded(task, start != MAP_FAILED);
}

/* The kernel copies, so that a wrong address is an error and no crash. */
static bool copy_memory(struct task *task, __typeof__(process_vm_readv) *copy, void *bytes,
                        size_t size)
{
    struct iovec own = {bytes, size}, other = {(void *)task->words[0], size};
    errno = EFAULT;
    return succeeded(task, copy(getpid(), &own, 1, &other, 1, 0) == (ssize_t)size);
}

static bool write_memory(struct task *task)
{
    return copy_memory(task, process_vm_writev, task->bytes, task->size);
}

static bool read_memory(struct task *task)
{
    return make_room(task, task->words[1]) &&
           copy_memory(task, process_vm_readv, task->reply.bytes, task->words[1]);
}

static bool protect(struct task *task)
{
    return succeeded(task,
                     mprotect((void *)task->words[0], task->words[1], (int)task->words[2]) == 0);
}

static bool release(struct task *task)
{
    return succeeded(task, munmap((void *)task->words[0], task->words[1]) == 0);
}

static bool add_library(struct task *task, struct library library)
{
    struct service *service = task->service;
    if (!library.copy && !library.handle)
        return false;
    list_add(&service->arena, &service->libraries, library);
    task->reply.header.words[0] = service->libraries.count;
    return arena_held(&service->arena, NULL, task->error);
}

static bool load(struct task *task)
{
    if (!(task->words[0] & ELTOOL_EXECUTOR_COPY)) {
        void *handle =
            dlopen(task->bytes,
                   RTLD_NOW | (task->words[0] & ELTOOL_EXECUTOR_GLOBAL ? RTLD_GLOBAL : RTLD_LOCAL));
        return handle ? add_library(task, (struct library){.handle = handle})
                      : refuse(task->error, NULL, "%s", dlerror());
    }
    struct eltool_plan_options options = {sizeof options,
                                          .library_path = secure_getenv("LD_LIBRARY_PATH")};
    struct eltool_plan *plan = eltool_plan_open(task->bytes, &options, task->error);
    struct eltool_copy *copy = plan ? eltool_copy_load(plan, NULL, task->error) : NULL;
    eltool_plan_close(plan);
    return add_library(task, (struct library){.copy = copy});
}

static bool load_plan(struct task *task)
{
    struct eltool_plan *plan = (struct eltool_plan *)task->words[0];
    return add_library(task, (struct library){.copy = load_copy(plan, NULL, task->service->progress,
                                                                task->error)});
}

/* A group with NODELETE or open sets stays mapped, as at exit, for threads may be running in it. */
static bool unload(struct task *task)
{
    struct eltool_copy *copy = task->service->libraries.items[task->words[0] - 1].copy;
    struct group *group = copy->set->group;
    if (group->is_nodelete || TAILQ_NEXT(copy->set, link))
        destruct_group(group);
    else
        eltool_copy_unload(copy);
    return true;
}

static void *find_symbol(struct library library, char *name)
{
    struct eltool_error ignored;
    void *address = NULL;
    char *version = strchr(name, '@');
    if (library.copy)
        return eltool_copy_symbol(library.copy, name, 0, &address, &ignored) ? address : NULL;
    if (!version)
        return dlsym(library.handle, name);
    *version++ = '\0';
    return dlvsym(library.handle, name, version + (*version == '@'));
}

/* The names each end with a NUL. */
static bool look_up(struct task *task)
{
    library_list libraries = task->service->libraries;
    uint64_t number = task->words[0], count = task->words[1];
    if (number > libraries.count)
        return fail(task->error, ELTOOL_INVALID, NULL, "no library has the number %" PRIu64,
                    number);
    if (!make_room(task, count * sizeof(void *)))
        return false;
    void **addresses = task->reply.bytes;
    for (char *name = task->bytes, *next; count--; name = next) {
        next = name + strlen(name) + 1;
        *addresses++ = find_symbol(
            number ? libraries.items[number - 1] : (struct library){.handle = RTLD_DEFAULT}, name);
    }
    return true;
}

/* The arguments are never freed, for the program may keep them. */
static struct main_call *main_call_for(struct task *task)
{
    struct main_call *call = new_main_call(&task->service->arena, task->words[0],
                                           (struct span){(unsigned char *)task->bytes, task->size});
    return arena_held(&task->service->arena, NULL, task->error) ? call : NULL;
}

static bool run_main(struct task *task)
{
    struct main_call *call = main_call_for(task);
    if (call)
        task->reply.header.words[0] = (uint64_t)make_main_call(call);
    return call;
}

static bool start_main(struct task *task)
{
    struct service *service = task->service;
    struct main_call *call = main_call_for(task);
    list_add(&service->arena, &service->threads, call);
    if (!arena_held(&service->arena, NULL, task->error))
        return false;
    errno = start_main_call(call, (unsigned)service->threads.count, service->progress,
                            (struct thread_result *)task->words[1]);
    return succeeded(task, !errno);
}

static bool join(struct task *task)
{
    join_main_call(task->service->threads.items[task->words[0] - 1]);
    return true;
}

/* A page of a mapping costs nothing until a result reaches the page. */
static bool map_result_room(struct task *task)
{
    void *start = mmap(NULL, ELTOOL_EXECUTOR_MAX_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    task->service->result_room = start == MAP_FAILED ? NULL : start;
    return succeeded(task, start != MAP_FAILED);
}

/* The result is cleared afterwards, so that the gaps in a later result do not repeat its bytes. */
static bool call_function(struct task *task)
{
    if (!task->service->result_room && !map_result_room(task))
        return false;
    void *result = task->service->result_room;
    size_t room = task->words[1];
    size_t size =
        ((eltool_executor_function *)task->words[0])(task->bytes, task->size, result, room);
    task->reply.header.words[0] = size;
    bool has_reply = make_room(task, size <= room ? size : 0);
    if (has_reply)
        memcpy(task->reply.bytes, result, task->reply.header.size);
    memset(result, 0, MIN(size, room));
    return has_reply;
}

struct message answer_request(struct service *service, const struct message *request)
{
    static bool (*const handlers[REQUEST_COUNT])(struct task *) = {
        [REQUEST_DESCRIBE] = describe,
        [REQUEST_RESERVE] = reserve,
        [REQUEST_WRITE] = write_memory,
        [REQUEST_READ] = read_memory,
        [REQUEST_PROTECT] = protect,
        [REQUEST_RELEASE] = release,
        [REQUEST_LOAD] = load,
        [REQUEST_LOOK_UP] = look_up,
        [REQUEST_MAIN] = run_main,
        [REQUEST_CALL] = call_function,
        [REQUEST_LOAD_PLAN] = load_plan,
        [REQUEST_UNLOAD] = unload,
        [REQUEST_START_MAIN] = start_main,
        [REQUEST_JOIN] = join,
    };
    const struct header *header = &request->header;
    struct eltool_error *error = calloc(1, sizeof *error);
    struct task task = {
        service, header->words, request->bytes, header->size, {.header.kind = header->kind}, error};
    if (!error)
        return (struct message){.header = {header->kind, .status = ELTOOL_NO_MEMORY}};
    if (handlers[header->kind](&task)) {
        free(error);
        return task.reply;
    }
    free(task.reply.bytes);
    return (struct message){{header->kind, error->status, .size = sizeof *error}, error};
}
