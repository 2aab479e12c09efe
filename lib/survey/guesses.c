#include "survey/guesses.h"

#include "elf/linkage.h"
#include "elf/mentions.h"
#include "process/lookup.h"
#include "process/search.h"
#include "process/tokens.h"

enum {
    MOST_STEPS_UP = 3 /* from a launcher in bin/ or lib/amd64/jli/ to its home */
};

struct guessing {
    struct eltool_process *process;
    struct module *opener;
    enum eltool_evidence evidence;
    guess_visitor *visit;
    void *data;
};

static void tell(const struct guessing *guessing, const char *name)
{
    guessing->visit(&(struct guess){guessing->opener, name, guessing->evidence, NULL},
                    guessing->data);
}

static void tell_optional(const struct eltool_optional *optional, void *data)
{
    struct guessing *guessing = data;
    tell(guessing, optional->name);
}

/* Says whether the folders of a mention, taken from this home, lead to any such file. */
static bool look_under(struct guessing *guessing, const char *home, text_list parts,
                       const char *name)
{
    struct eltool_process *process = guessing->process;
    const struct root *root = &process->target->root;
    const char *glob = "";
    struct found found;
    bool any = false;
    list_each (part, parts)
        glob = arena_join(&process->arena, glob, strchr(*part, '%') ? "*" : *part, "/");
    text_list paths =
        root_glob(root, &process->arena, home, arena_join(&process->arena, glob, "", name));
    list_each (path, paths) {
        if (root_find_real(root, *path, &found) || !S_ISREG(found.file.status.mode))
            continue;
        tell(guessing, root_strip(root, found.file.path));
        any = true;
    }
    return any;
}

/* What stands before the first slash of %s/lib/libjvm.so is taken for the product's home. */
static bool follow_pattern(struct guessing *guessing, const struct mention *mention)
{
    struct eltool_process *process = guessing->process;
    const char *start = mention->path + (*mention->path == '%' ? strcspn(mention->path, "/") : 0);
    size_t length = start < mention->name ? (size_t)(mention->name - start) : 0;
    text_list parts =
        split_text(&process->arena, arena_copy(&process->arena, start, length), "/", false);
    const char *home = module_origin(process, guessing->opener);
    for (int steps = 0; home && steps <= MOST_STEPS_UP; steps++) {
        if (look_under(guessing, home, parts, mention->name))
            return true;
        home = arena_join(&process->arena, home, "/", "..");
    }
    return false;
}

static void tell_mention(struct guessing *guessing, const struct mention *mention)
{
    struct eltool_process *process = guessing->process;
    bool is_literal = !strchr(mention->path, '%');
    bool is_as_it_stands =
        mention->name == mention->path ||
        (is_literal && find_for_dlopen(process, guessing->opener, mention->path).path);
    if (is_as_it_stands || !follow_pattern(guessing, mention))
        tell(guessing, is_literal ? mention->path : mention->name);
}

static void tell_mentions(struct guessing *guessing)
{
    struct eltool_process *process = guessing->process;
    struct object *object = guessing->opener->object;
    mention_list mentions = {0};
    if (!object_opens_with(object) ||
        !read_mentions(object, &process->arena, &mentions, &process->failure))
        return;
    list_each (mention, mentions)
        if (!same_text((*mention)->name, object->dynamic.soname) && !process_failed(process))
            tell_mention(guessing, *mention);
}

void guess_dlopen_calls(struct eltool_process *process, struct module *module, guess_visitor *visit,
                        void *data)
{
    struct guessing guessing = {process, module, ELTOOL_EVIDENCE_NOTE, visit, data};
    struct eltool_error error;
    if (!eltool_process_optionals(process, &module->public, tell_optional, &guessing, &error))
        fail_process(process, &error);
    if (!open_scopes(process))
        return;
    libc_part_list parts = libc_parts_for(process, module);
    list_each (part, parts)
        visit(&(struct guess){part->opener, part->name, ELTOOL_EVIDENCE_LIBC, part->function},
              data);
    guessing.evidence = ELTOOL_EVIDENCE_NAME;
    tell_mentions(&guessing);
}
