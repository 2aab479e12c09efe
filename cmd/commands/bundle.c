/* eltool bundle: programs with all that they need. */
#include <bsd/libutil.h>
#include <stdlib.h>
#include <sys/param.h>

#include "commands/commands.h"

enum {
    NAME_WIDTH = 30,
    WIDEST_HINT = 48,
    LONGEST_RUN = 20 /* of files in one folder with one reason, that text lists in full */
};

static const char *output, *profile;
static bool dry_run, relocatable;
static struct strings added, excluded, provided;

static const struct column columns[] = {
    {"path", .kind = COLUMN_TEXT},
    {"source", .kind = COLUMN_TEXT},
    {"reason", .kind = COLUMN_TEXT},
    {0},
};

static int folder_length(const char *path)
{
    return (int)(last_name(path) - path);
}

/* Counts the files from the first on that lie in or under its folder, and have its reason. */
static size_t run_length(const struct eltool_bundle_file *first)
{
    size_t count = 0;
    for (const struct eltool_bundle_file *file = first; file; file = file->next, count++)
        if (strncmp(file->path, first->path, (size_t)folder_length(first->path)) != 0 ||
            strcmp(file->reason, first->reason) != 0)
            break;
    return count;
}

/* Gives the file that the next line starts with. */
static const struct eltool_bundle_file *put_line(struct buffer *out,
                                                 const struct eltool_bundle_file *file)
{
    size_t count = run_length(file), start = out->used;
    put(out, "  ");
    if (count > LONGEST_RUN) {
        put_format(out, "(%zu files)", count);
    } else {
        put_name(out, last_name(file->path));
        count = 1;
    }
    put_spaces(out, 2 + NAME_WIDTH - MIN(NAME_WIDTH, out->used - start));
    put_name(out, file->reason);
    put(out, "\n");
    while (count--)
        file = file->next;
    return file;
}

static void put_folders(struct buffer *out, const struct eltool_bundle *bundle)
{
    char *last = NULL;
    for (const struct eltool_bundle_file *file = bundle->files; file; file = put_line(out, file)) {
        char *folder = or_exit(strndup(file->path, (size_t)folder_length(file->path)));
        if (!last || strcmp(folder, last) != 0) {
            put_name(out, *folder ? folder : "./");
            put(out, "\n");
        }
        free(last);
        last = folder;
    }
    free(last);
}

static void put_rows(struct buffer *out, const struct eltool_bundle *bundle)
{
    struct table table = {.selection = &settings.selection, .out = out};
    if (settings.header && format_is("tsv"))
        table_header(&settings.selection, out);
    for (const struct eltool_bundle_file *file = bundle->files; file; file = file->next)
        table_row(&table, (struct cell[]){text_cell(file->path), text_cell(file->source),
                                          text_cell(file->reason)});
    table_end(&table);
    table_release(&table);
}

static void put_size(struct buffer *out, const struct eltool_bundle *bundle)
{
    char size[sizeof "999 KiB"];
    size_t count = 0;
    for (const struct eltool_bundle_file *file = bundle->files; file; file = file->next)
        count++;
    humanize_number(size, sizeof size, (int64_t)bundle->size, "B", HN_AUTOSCALE,
                    HN_IEC_PREFIXES | HN_DECIMAL);
    put_format(out, "\n%zu %s, %s%s.\n", count, count == 1 ? "file" : "files and links", size,
               dry_run ? "; nothing was written" : "");
}

/* A hint with advice stands as the option that takes its subject. */
static const char *label_of(const struct eltool_bundle_note *note, bool wants_options)
{
    if (note->kind != ELTOOL_BUNDLE_HINT || !note->advice == wants_options)
        return NULL;
    return wants_options ? note->advice : note->subject;
}

static void put_hints(struct buffer *out, const struct eltool_bundle *bundle, bool wants_options,
                      const char *title)
{
    size_t width = 0;
    for (const struct eltool_bundle_note *note = bundle->notes; note; note = note->next)
        if (label_of(note, wants_options))
            width = MAX(width, MIN(strlen(label_of(note, wants_options)), WIDEST_HINT));
    put(out, width ? title : "");
    for (const struct eltool_bundle_note *note = bundle->notes; note; note = note->next) {
        if (!label_of(note, wants_options))
            continue;
        put(out, "  ");
        size_t length = put_name(out, label_of(note, wants_options));
        put_spaces(out, 2 + width - MIN(width, length));
        put_name(out, note->message);
        put(out, "\n");
    }
}

static void tell_notes(const struct eltool_bundle *bundle)
{
    for (const struct eltool_bundle_note *note = bundle->notes; note; note = note->next)
        if (note->kind != ELTOOL_BUNDLE_HINT)
            complain(note->subject, "%s%s%s%s",
                     note->kind == ELTOOL_BUNDLE_WARNING ? "warning: " : "", note->message,
                     note->advice ? "; " : "", note->advice ? note->advice : "");
    if (!bundle->loads && !dry_run)
        complain(output, "was not made");
}

static int show(const struct eltool_bundle *bundle)
{
    struct buffer out = {.colored = settings.colored};
    tell_notes(bundle);
    if (!bundle->loads)
        return EXIT_NO;
    if (!wants_prose()) {
        put_rows(&out, bundle);
    } else {
        put_folders(&out, bundle);
        put_size(&out, bundle);
        put_hints(&out, bundle, false,
                  relocatable ? "The target must have:\n"
                              : "It may also need these, which it does not hold:\n");
        put_hints(&out, bundle, true, "Its files name these, which the source has:\n");
    }
    write_to_stdout(&out);
    buffer_release(&out);
    return EXIT_YES;
}

static const char *const *ended(struct strings *strings)
{
    strings_add(strings, NULL);
    return strings->items;
}

static int make_bundle(struct eltool_target *target, const struct operands *operands)
{
    static struct strings programs;
    struct eltool_error error;
    for (size_t i = 0; i < operands->count; i++) {
        warn_about_image(target, operands->items[i].path);
        strings_add(&programs, operands->items[i].path);
    }
    for (size_t i = 0; i < added.count; i++)
        warn_about_operand(target, added.items[i]);
    struct eltool_bundle_options options = {
        sizeof options,   dry_run ? NULL : path_for_option(target, output),
        ended(&programs), ended(&added),
        ended(&excluded), ended(&provided),
        profile,          relocatable};
    struct eltool_bundle *bundle = eltool_bundle_make(target, &options, &error);
    hide_progress();
    if (!bundle)
        report_error(&error);
    int status = bundle ? show(bundle) : EXIT_TROUBLE;
    eltool_bundle_close(bundle);
    return status;
}

static int run(void)
{
    choose_view(settings.view);
    if (!output && !dry_run)
        usage_error("name the new folder or tar with -o, or give --dry-run");
    if (profile && !relocatable)
        usage_error("--profile goes with --relocatable, because a root includes its own C library");
    settings.target.whole_packages = true;
    struct eltool_target *target = open_first_target();
    struct operands operands = gather_operands(target);
    int status = make_bundle(target, &operands);
    eltool_target_close(target);
    release_operands(&operands);
    return status;
}

const struct command bundle_command = {
    .name = "bundle",
    .operands = "PROGRAM... -o OUT",
    .summary = "Copy programs with all that they need, and prove that they load",
    .examples = "  eltool bundle /usr/bin/curl -o root.tar\n"
                "  eltool bundle --relocatable build/app --add=build/plugins -o dist\n",
    .traits = READS_FILES | HAS_ROWS,
    .options =
        (const struct option_spec[]){
            {"output", "OUT", "the new folder, or a .tar, .tar.gz and so on", .text = &output,
             .letter = 'o'},
            {"dry-run", NULL, "only list and prove", .flag = &dry_run},
            {"relocatable", NULL, "make bin/ and lib/, which run from anywhere",
             .flag = &relocatable},
            {"add", "PATH", "this file or folder too, with what it needs", .list = &added},
            {"exclude", "GLOB", "leave these files out", .list = &excluded},
            {"provided", "GLOB", "the target supplies these libraries", .list = &provided},
            {"profile", "NAME", "the target is this, such as manylinux_2_28", .text = &profile},
            {"library-path", "LIST", "as LD_LIBRARY_PATH", .text = &settings.target.library_path},
            {"cpu", "LEVEL", "the processor, such as x86-64-v2", .text = &settings.target.cpu},
            {0}},
    .views = (const struct view[]){{.columns = columns}, {0}},
    .main = run,
};
