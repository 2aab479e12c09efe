#include "bundle/relocatable.h"

#include "bundle/items.h"
#include "bundle/paths.h"
#include "bundle/take.h"

#define PROGRAMS RELOCATABLE_FOLDER "/bin"
#define LIBRARIES RELOCATABLE_FOLDER "/lib"

/* An added folder may have made bin or lib a link to another of its folders. */
static const char *real_folder(struct bundle *bundle, const char *path)
{
    const struct item *item = item_reached_by(bundle, path);
    return item && S_ISDIR(item->mode) && !item->is_supplied ? item->path : path;
}

static struct item *add_copy(struct bundle *bundle, const char *path, const struct file *file,
                             const char *reason)
{
    struct item *item = add_file_item(bundle, path, file, (struct purpose){.reason = reason});
    if (item)
        map_add(&bundle->arena, &bundle->copies, item->source, item);
    return item;
}

/* The name may be there already, as the file's own or as a link of an added folder. */
static void add_name(struct bundle *bundle, const struct item *item, const char *path,
                     const char *source)
{
    struct arena *arena = &bundle->arena;
    if (item_reached_by(bundle, path) == item)
        return;
    const char *way = relative_path(arena, folder_of(arena, path), item->path);
    struct purpose purpose = {.reason = text_of(bundle, "a link to %s", base_name(item->path))};
    add_link_item(bundle, path, way, source, purpose);
}

/* The kernel follows the links to a program, so they do not change its $ORIGIN. */
struct item *place_program(struct bundle *bundle, const char *name, const struct file *file)
{
    const char *path = path_in(&bundle->arena, real_folder(bundle, PROGRAMS), name);
    struct item *item = map_get(&bundle->copies, file->path);
    if (!item)
        return add_copy(bundle, path, file, NULL);
    add_name(bundle, item, path, file->path);
    return item;
}

const char *place_for_added(struct bundle *bundle, const char *source)
{
    struct arena *arena = &bundle->arena;
    struct file program;
    if (!find_named(bundle, bundle->options.programs[0], &program))
        return RELOCATABLE_FOLDER;
    const char *folder = folder_of(arena, program.path);
    const char *prefix = folder_of(arena, folder);
    if (lies_in(source, folder))
        return arena_join(arena, PROGRAMS, "", rest_after(source, folder));
    if (lies_in(source, prefix))
        return arena_join(arena, RELOCATABLE_FOLDER, "", rest_after(source, prefix));
    return path_in(arena, RELOCATABLE_FOLDER, base_name(source));
}

/* NAME, if the program's search path starts with $ORIGIN/../lib/NAME; or NULL. */
static const char *private_folder_of(struct arena *arena, const struct object *program)
{
    const struct dynamic *dynamic = &program->dynamic;
    text_list elements =
        split_text(arena, dynamic->runpath ? dynamic->runpath : dynamic->rpath, ":", false);
    const char *rest = elements.count ? after_origin(elements.items[0]) : NULL;
    text_list names = split_text(arena, rest, "/", false);
    bool is_private = rest && names.count == 3 && starts_with(rest, "/../lib/") &&
                      *names.items[2] != '.' && !strchr(rest, '$');
    return is_private ? names.items[2] : NULL;
}

/* A program with a folder of its own in lib may be installed in a prefix that others share. */
static const char *choose_library_folder(struct bundle *bundle)
{
    struct eltool_error not_elf = {0};
    struct file file;
    struct object *program = find_named(bundle, bundle->options.programs[0], &file)
                                 ? object_open(&file, &not_elf)
                                 : NULL;
    keep_lack_of_memory(&bundle->arena, &not_elf);
    if (!program)
        return LIBRARIES;
    const char *name = private_folder_of(&bundle->arena, program);
    object_close(program);
    return name ? path_in(&bundle->arena, real_folder(bundle, LIBRARIES), name) : LIBRARIES;
}

/* Two libraries of one name are kept apart: the second goes into lib/2. */
static const char *free_path_for(struct bundle *bundle, const char *name)
{
    if (!bundle->library_folder)
        bundle->library_folder = choose_library_folder(bundle);
    const char *folder = real_folder(bundle, bundle->library_folder);
    const char *path = path_in(&bundle->arena, folder, name);
    for (unsigned number = 2; item_at(bundle, path) && !has_failed(bundle); number++)
        path = text_of(bundle, "%s/%u/%s", folder, number, name);
    return path;
}

struct item *copy_of(struct bundle *bundle, const struct module *module)
{
    const char *real = module ? target_real_path(bundle->source, module->public.path) : NULL;
    return real ? map_get(&bundle->copies, real) : NULL;
}

void place_library(struct bundle *bundle, const struct request *request)
{
    const char *name = base_name(request->name);
    struct item *library = copy_of(bundle, request->library);
    struct file file;
    /* Another name lies beside the file, so that $ORIGIN is the same by either. */
    if (library)
        add_name(bundle, library, path_in(&bundle->arena, library->folder->path, name),
                 request->opened_as);
    else if (find_named(bundle, request->library->public.path, &file))
        add_copy(bundle, free_path_for(bundle, name), &file, request->reason);
}

/* A search path that was inherited will be so again, which spares the user an edit. */
void want_library(struct bundle *bundle, const struct request *request)
{
    struct arena *arena = &bundle->arena;
    struct item *user = copy_of(bundle, request->user);
    struct item *path_owner = copy_of(bundle, request->path_owner);
    struct wanted wanted = {arena_text(arena, request->name),
                            .library = copy_of(bundle, request->library)};
    if (!user || !wanted.library)
        return;
    if (path_owner && path_owner != user) {
        list_add(arena, &path_owner->wanted, wanted);
        wanted.is_inherited = true;
    }
    list_add(arena, &user->wanted, wanted);
}
