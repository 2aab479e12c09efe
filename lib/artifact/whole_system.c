/* A folder or archive is a whole system if it has a loader where its programs ask for that. */
#include "artifact/artifact.h"

enum {
    MOST_ENTRIES = 4000 /* that are looked at for a program */
};

static bool has_file(const struct root *root, struct arena *arena, const char *path)
{
    struct found found;
    return !root_find(root, root_join(root, arena, path), &found) &&
           S_ISREG(found.file.status.mode);
}

static bool has_usual_loader(const struct root *root, struct arena *arena)
{
    const struct machine *machine;
    for (size_t i = 0; (machine = machine_at(i)); i++)
        if (machine->glibc_interpreter && has_file(root, arena, machine->glibc_interpreter))
            return true;
    return root_names(root, arena, root_join(root, arena, "/lib"), "ld-musl-*.so.1").count;
}

/* Whether the root has a program's loader. UNKNOWN for any other file. */
static enum answer has_loader_of(const struct root *root, struct arena *arena,
                                 const struct file *file)
{
    struct eltool_error error;
    struct object *object = object_open(file, &error);
    enum answer answer = ANSWER_UNKNOWN;
    if (object && object->kind == ELTOOL_KIND_PROGRAM && object->interpreter)
        answer = has_file(root, arena, object->interpreter) ? ANSWER_YES : ANSWER_NO;
    object_close(object);
    return answer;
}

/* A product may hold a loader for its launcher to run, while its programs ask for the system's. */
static bool serves_its_programs(const struct root *root, struct arena *arena)
{
    text_list folders = split_text(arena, "/usr/bin /bin /", " ", false);
    size_t seen = 0;
    bool fails_any = false;
    for (size_t i = 0; i < folders.count && seen < MOST_ENTRIES; i++) {
        struct found found;
        entry_list entries = {0};
        if (!root_find(root, root_join(root, arena, folders.items[i]), &found))
            file_list(&found.file, arena, &entries);
        list_each (entry, entries) {
            const char *path = arena_join(arena, folders.items[i], "/", entry->name);
            bool is_file = seen++ < MOST_ENTRIES && S_ISREG(entry->type) &&
                           !root_find(root, root_join(root, arena, path), &found);
            enum answer answer = is_file ? has_loader_of(root, arena, &found.file) : ANSWER_UNKNOWN;
            if (answer == ANSWER_YES)
                return true;
            fails_any |= answer == ANSWER_NO;
            if (S_ISDIR(entry->type))
                list_add(arena, &folders, path);
        }
    }
    return !fails_any;
}

bool has_own_loader(const struct root *outer, const char *path, struct arena *asker)
{
    struct arena scratch = {0};
    struct eltool_error error = {0};
    struct root root;
    bool has_loader = root_open(&root, &scratch, path, &outer->mounts->options, &error) &&
                      has_usual_loader(&root, &scratch) && serves_its_programs(&root, &scratch);
    root_close(&root);
    keep_lack_of_memory(asker, &error);
    asker->exhausted |= scratch.exhausted;
    arena_release(&scratch);
    return has_loader;
}

/* `tar -c rootfs` puts a system one folder down. */
const char *whole_system_in(const struct eltool_target *target, const char *path,
                            struct arena *arena)
{
    struct found found;
    entry_list entries = {0};
    if (target->foreign || root_find_real_folder(&target->root, path, &found) ||
        !S_ISDIR(found.file.status.mode))
        return NULL;
    /* Where /lib64 is a link into /usr, that folder seems to have a loader of its own. */
    if (!is_word_of("/ */usr", found.file.path) && has_own_loader(&target->root, path, arena))
        return path;
    if (found.mount)
        file_list(&found.file, arena, &entries);
    if (entries.count != 1 || !S_ISDIR(entries.items[0].type))
        return NULL;
    return whole_system_in(target, arena_join(arena, path, "/", entries.items[0].name), arena);
}
