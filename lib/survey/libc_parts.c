/* What the C library opens at run time, for the functions that an object imports. */
#include "survey/guesses.h"

#include <ctype.h>
#include <fnmatch.h>

#include "elf/linkage.h"
#include "process/bind.h"

#define SERVICE_LIST "/etc/nsswitch.conf"

struct listing {
    struct eltool_process *process;
    libc_part_list parts, settings;
    struct libc_part next; /* all but its name */
};

static void add_part(struct listing *listing, const char *name, bool is_often_absent)
{
    listing->next.name = name;
    listing->next.is_often_absent = is_often_absent;
    list_add(&listing->process->arena, &listing->parts, listing->next);
}

static void add_settings(struct listing *listing, const char *path)
{
    listing->next.name = path;
    list_add(&listing->process->arena, &listing->settings, listing->next);
}

static void add_unwinder(struct listing *listing, const char *name)
{
    add_part(listing, name, false);
}

/* The folder is compiled in, as a string of its own. */
static const char *gconv_folder(struct eltool_process *process, struct object *libc)
{
    static const char ending[] = "/gconv";
    if (!object_map(libc, &process->failure))
        return NULL;
    const char *first = (const char *)libc->image.data;
    const char *end = memmem(first, libc->image.size, ending, sizeof ending), *start = end;
    while (start && start > first && isgraph((unsigned char)start[-1]))
        start--;
    if (!start || *start != '/')
        return NULL;
    return arena_copy(&process->arena, start, (size_t)(end - start) + strlen(ending));
}

static void add_converter_lists(struct listing *listing, const char *folder)
{
    struct eltool_process *process = listing->process;
    const struct root *root = &process->target->root;
    const char *more = say(process, "%s/gconv-modules.d", folder);
    text_list names =
        root_names(root, &process->arena, root_join(root, &process->arena, more), "*.conf");
    add_settings(listing, say(process, "%s/gconv-modules", folder));
    add_settings(listing, say(process, "%s/gconv-modules.cache", folder));
    list_each (name, names)
        add_settings(listing, say(process, "%s/%s", more, *name));
}

/* Any may be asked for, but for the libraries of others. If there are none, one stands for all. */
static void add_converters(struct listing *listing, const char *usual)
{
    struct eltool_process *process = listing->process;
    const struct root *root = &process->target->root;
    const char *folder = gconv_folder(process, listing->next.opener->object);
    if (!folder)
        return;
    text_list names =
        root_names(root, &process->arena, root_join(root, &process->arena, folder), "[!l]*.so");
    if (!names.count)
        list_add(&process->arena, &names, usual);
    list_each (name, names)
        add_part(listing, arena_join(&process->arena, folder, "/", *name), false);
    add_converter_lists(listing, folder);
}

/* What follows "database:", or NULL if no line starts so. Of several lines the last counts. */
static const char *configured_services(struct eltool_process *process, const char *database)
{
    const char *text, *services = NULL;
    target_text(process->target, SERVICE_LIST, &text);
    text_list lines = split_text(&process->arena, text, "\n", false);
    list_each (line, lines) {
        const char *start = *line + strspn(*line, " \t");
        if (strcspn(start, ": \t") == strlen(database) && starts_with(start, database))
            services = start + strlen(database);
    }
    return services ? arena_copy(&process->arena, services, strcspn(services, "#")) : NULL;
}

static void add_service(struct listing *listing, const char *service)
{
    struct eltool_process *process = listing->process;
    bool is_basic = !strcmp(service, "files") || !strcmp(service, "dns");
    if (!is_basic || !process->traits->has_builtin_services)
        add_part(listing, say(process, "libnss_%s.so.2", service),
                 !strcmp(service, "db") || !strcmp(service, "nis"));
}

static void add_services(struct listing *listing, const char *database)
{
    static const char separators[] = ": \t\r[";
    const char *rest = configured_services(listing->process, database);
    add_settings(listing, SERVICE_LIST);
    if (!rest)
        rest = same_text(database, "hosts") ? "files dns" : "files";
    while (*rest) {
        size_t length = strcspn(rest, *rest == '[' ? "]" : separators);
        if (length && *rest != '[')
            add_service(listing, arena_copy(&listing->process->arena, rest, length));
        rest += length + (rest[length] && rest[length] != '[');
    }
}

/* Each glob starts with at least five plain letters. */
static const struct trigger {
    const char *glob;
    void (*add)(struct listing *listing, const char *detail);
    const char *detail;
} triggers[] = {
    {"pthread_cancel", add_unwinder, "libgcc_s.so.1"},
    {"pthread_exit", add_unwinder, "libgcc_s.so.1"},
    {"thrd_exit", add_unwinder, "libgcc_s.so.1"},
    {"backtrace", add_unwinder, "libgcc_s.so.1"},
    {"iconv_open", add_converters, "ISO8859-1.so"},
    {"getpw[enu]*", add_services, "passwd"},
    {"getgr[egn]*", add_services, "group"},
    {"getgrouplist", add_services, "group"},
    {"initgroups", add_services, "group"},
    {"getsp[en]*", add_services, "shadow"},
    {"getsg[en]*", add_services, "gshadow"},
    {"getaddrinfo*", add_services, "hosts"},
    {"getnameinfo", add_services, "hosts"},
    {"gethostby*", add_services, "hosts"},
    {"getserv[be]*", add_services, "services"},
    {"getproto[be]*", add_services, "protocols"},
    {"getnet[be]*", add_services, "networks"},
    {"getrpc[be]*", add_services, "rpc"},
    {"getnetgrent*", add_services, "netgroup"},
    {"innetgr", add_services, "netgroup"},
    {"ether_hostton", add_services, "ethers"},
    {"ether_ntohost", add_services, "ethers"},
};

static const struct trigger *trigger_for(const char *function)
{
    for (size_t i = 0; i < COUNT_OF(triggers); i++)
        if (*function == *triggers[i].glob && !strncmp(function, triggers[i].glob, 5) &&
            fnmatch(triggers[i].glob, function, 0) == 0)
            return &triggers[i];
    return NULL;
}

/* GNU libiconv, for one, has a function of the same name. */
static struct module *libc_with(struct eltool_process *process, struct module *user, uint32_t index)
{
    struct reference reference = reference_to(user->object->symbols, index, LOOKUP_PLT);
    struct module *provider = resolve(process, user, &reference).module;
    return provider && is_of_libc_family(process->traits, provider->object->dynamic.soname)
               ? provider
               : NULL;
}

static struct listing list_for(struct eltool_process *process, struct module *user)
{
    struct listing listing = {.process = process};
    bool is_done[COUNT_OF(triggers)] = {0};
    if (!process->traits->libc_opens_parts || !user->provider)
        return listing;
    for (uint32_t index = 0; (index = next_import(user->object, index));) {
        const char *function = symbol_name(user->object->symbols, index);
        const struct trigger *trigger = trigger_for(function);
        if (!trigger || is_done[trigger - triggers])
            continue;
        is_done[trigger - triggers] = true;
        listing.next.opener = libc_with(process, user, index);
        listing.next.function = arena_text(&process->arena, function);
        if (listing.next.opener)
            trigger->add(&listing, trigger->detail);
    }
    return listing;
}

libc_part_list libc_parts_for(struct eltool_process *process, struct module *user)
{
    return list_for(process, user).parts;
}

libc_part_list libc_settings_for(struct eltool_process *process, struct module *user)
{
    return list_for(process, user).settings;
}
