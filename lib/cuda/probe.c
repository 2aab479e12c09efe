/*
 * Questioning a driver, in the child. No GPU and no cuInit are needed.
 *
 * A name's answer changes a few times over the versions and never changes back. So a range with
 * the same answer at both ends holds no change, and any other is halved until the change is found.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "cuda/table.h"

enum {
    PER_THREAD_FLAG = 2,
    STATUS_NO_SUCH_NAME = 1,
    ERROR_STUB_LIBRARY = 34,
    ERROR_NOT_FOUND = 500,
    MOST_CHANGES = 256,
    RELEASE_STEP = 10,
    MOST_SAMPLES = 4096,
};

struct change {
    int since;
    void *address;
};

struct history {
    struct change changes[MOST_CHANGES];
    size_t count;
};

struct probe {
    const struct probe_request *request;
    FILE *report;
    void *driver;
    int (*ask_v2)(const char *name, void **address, int version, uint64_t flags, int *status);
    int (*ask_v1)(const char *name, void **address, int version, uint64_t flags);
    int newest;
    bool failed, known;
};

/* Only the first complaint is reported. Gives false. */
__attribute__((format(printf, 2, 3))) static bool complain(struct probe *probe, const char *format,
                                                           ...)
{
    va_list values;
    va_start(values, format);
    if (!probe->failed && fputc('!', probe->report) != EOF)
        vfprintf(probe->report, format, values);
    va_end(values);
    probe->failed = true;
    return false;
}

static int ask(struct probe *probe, const char *name, int version, uint64_t flags, void **address)
{
    int status = STATUS_NO_SUCH_NAME;
    *address = NULL;
    int result = probe->ask_v2 ? probe->ask_v2(name, address, version, flags, &status)
                               : probe->ask_v1(name, address, version, flags);
    probe->known |= *address || (!result && status != STATUS_NO_SUCH_NAME);
    return result == ERROR_NOT_FOUND ? 0 : result;
}

static struct change answer_at(struct probe *probe, const char *name, int version, uint64_t flags)
{
    struct change answer = {.since = version};
    int result = ask(probe, name, version, flags, &answer.address);
    if (result)
        complain(probe, "the driver gave error %d for %s at version %d%s", result, name, version,
                 result == ERROR_STUB_LIBRARY ? "; it is a toolkit's stub, so name a real one"
                                              : "");
    return answer;
}

static void bisect(struct probe *probe, const char *name, uint64_t flags, struct change low,
                   struct change high, struct history *history)
{
    if (low.address == high.address || probe->failed)
        return;
    if (high.since - low.since > 1) {
        struct change middle =
            answer_at(probe, name, low.since + (high.since - low.since) / 2, flags);
        bisect(probe, name, flags, low, middle, history);
        bisect(probe, name, flags, middle, high, history);
    } else if (history->count < MOST_CHANGES) {
        history->changes[history->count++] = high;
    } else {
        complain(probe, "the driver's answer for %s never settles", name);
    }
}

static void read_history(struct probe *probe, const char *name, uint64_t flags,
                         struct history *history)
{
    struct change first = answer_at(probe, name, 0, flags);
    history->count = 0;
    history->changes[0] = first;
    history->count += first.address != NULL;
    struct change last = answer_at(probe, name, probe->newest, flags);
    /* A function that came and went looks the same at both ends, so versions are sampled. */
    int step = MAX(RELEASE_STEP, probe->newest / MOST_SAMPLES);
    for (int version = step; !first.address && !last.address && version < probe->newest;
         version += step) {
        struct change sample = answer_at(probe, name, version, flags);
        bisect(probe, name, flags, first, sample, history);
        first = sample;
    }
    bisect(probe, name, flags, first, last, history);
    /* A name that is known but never answered still needs a row. */
    history->count = MAX(history->count, 1);
}

static bool same_history(const struct history *a, const struct history *b)
{
    for (size_t i = 0; i < MIN(a->count, b->count); i++)
        if (a->changes[i].since != b->changes[i].since ||
            a->changes[i].address != b->changes[i].address)
            return false;
    return a->count == b->count;
}

/* Of several exports at one address, the export with the function's name is meant. */
static const char *export_at(struct probe *probe, const char *name, void *address)
{
    for (int any = 0; any <= 1; any++)
        list_each (export, probe->request->exports)
            if ((any || (starts_with(*export, name) && strcspn(*export, "_") == strlen(name))) &&
                dlsym(probe->driver, *export) == address)
                return *export;
    return NULL;
}

static void write_history(struct probe *probe, const char *name, bool per_thread,
                          const struct history *history)
{
    for (size_t i = 0; i < history->count && !probe->failed; i++) {
        const struct change *change = &history->changes[i];
        const char *symbol = change->address ? export_at(probe, name, change->address) : "-";
        if (!symbol)
            complain(probe, "the driver answers %s with an address that it does not export", name);
        else if (!is_identifier(name) || (change->address && !is_identifier(symbol)))
            complain(probe, "the driver has a function whose name C cannot spell: %s", symbol);
        else
            fprintf(probe->report, "%s\t%s\t%d\t%s\n", name, per_thread ? "yes" : "no",
                    change->since, symbol);
    }
}

static void probe_name(struct probe *probe, const char *name)
{
    struct history plain, per_thread;
    probe->known = false;
    read_history(probe, name, 0, &plain);
    read_history(probe, name, PER_THREAD_FLAG, &per_thread);
    if (!probe->known)
        return;
    write_history(probe, name, false, &plain);
    if (!same_history(&plain, &per_thread))
        write_history(probe, name, true, &per_thread);
}

static bool open_driver(struct probe *probe)
{
    if (!(probe->driver = dlopen(probe->request->path, RTLD_LAZY | RTLD_LOCAL)))
        return complain(probe, "cannot be loaded here: %s", dlerror());
    int (*get_version)(int *) = dlsym(probe->driver, "cuDriverGetVersion");
    probe->ask_v2 = dlsym(probe->driver, "cuGetProcAddress_v2");
    probe->ask_v1 = dlsym(probe->driver, "cuGetProcAddress");
    if (!get_version || (!probe->ask_v2 && !probe->ask_v1))
        return complain(probe,
                        "lacks cuDriverGetVersion or cuGetProcAddress; name NVIDIA's libcuda.so.1");
    int result = get_version(&probe->newest);
    if (result == ERROR_STUB_LIBRARY)
        return complain(
            probe,
            "is a toolkit's stub, which answers nothing; name a real driver, or use --builtin");
    if (result || probe->newest <= 0 || probe->newest > INT32_MAX / 2)
        return complain(probe, "the driver gave error %d and version %d when asked for its version",
                        result, probe->newest);
    return true;
}

void probe_driver(int descriptor, void *request)
{
    struct probe probe = {.request = request, .report = fdopen(descriptor, "w")};
    void *address;
    /* Whatever the driver prints must not end up in the table. */
    if (!probe.report || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return;
    if (open_driver(&probe)) {
        bool refuses = ask(&probe, "cuDriverGetVersion", 2 * probe.newest, 0, &address) != 0;
        fprintf(probe.report, "# newest-version: %d\n# refuses-newer: %s\n", probe.newest,
                refuses ? "yes" : "no");
        list_each (name, probe.request->names)
            if (!probe.failed)
                probe_name(&probe, *name);
    }
    fflush(probe.report);
}
