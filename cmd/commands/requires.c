/* eltool requires: what a target must offer to a file, a folder or a package. */
#include <stdlib.h>

#include "commands/commands.h"

static const struct column columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"kind", .kind = COLUMN_WORD},
    {"value", .kind = COLUMN_TEXT},
    {"because", .kind = COLUMN_TEXT},
    {0},
};

/* The operand's own name would fill the line. */
static const char *name_within(const char *operand, const char *file)
{
    size_t length = strlen(operand);
    if (strncmp(file, operand, length) != 0)
        return file;
    return file[length] ? file + length + strspn(file + length, "/") : last_name(file);
}

static const char *reason_for(const struct eltool_requirement *requirement, struct buffer *text)
{
    struct buffer source = {0};
    if (!requirement->file)
        return NULL;
    put(text, name_within(requirement->artifact, requirement->file));
    if (requirement->subject) {
        put(text, " needs ");
        put(text,
            settings.demangle ? demangled(&source, requirement->subject) : requirement->subject);
    }
    buffer_release(&source);
    return buffer_text(text);
}

/* The packages in a folder each have a table, under their names. */
static void start_artifact(struct job *job, const char *path)
{
    table_end(&job->table);
    job->label.used = 0;
    put(&job->label, path);
    if (format_is("text") && (job->many || job->answered || strcmp(path, job->path) != 0))
        job->table.heading = buffer_text(&job->label);
}

static void list_requirement(const struct eltool_requirement *requirement, void *data)
{
    static const char *const words[] = {[ELTOOL_REQUIRES_MACHINE] = "machine",
                                        [ELTOOL_REQUIRES_LIBC] = "libc",
                                        [ELTOOL_REQUIRES_LIBRARY] = "library",
                                        [ELTOOL_REQUIRES_VERSION] = "version",
                                        [ELTOOL_REQUIRES_TAG] = "tag",
                                        [ELTOOL_REQUIRES_PYTHON] = "python",
                                        [ELTOOL_REQUIRES_SYSTEM] = "system",
                                        [ELTOOL_REQUIRES_CPU] = "cpu",
                                        [ELTOOL_REQUIRES_PAGE_SIZE] = "page-size",
                                        [ELTOOL_REQUIRES_GPU] = "gpu",
                                        [ELTOOL_REQUIRES_CUDA_DRIVER] = "cuda-driver",
                                        [ELTOOL_REQUIRES_REPAIRED_TAG] = "repaired-tag"};
    struct job *job = data;
    struct buffer because = {0};
    if (!job->answered || strcmp(buffer_text(&job->label), requirement->artifact) != 0)
        start_artifact(job, requirement->artifact);
    job->answered = true;
    table_row(&job->table,
              (struct cell[]){text_cell(requirement->artifact), text_cell(words[requirement->kind]),
                              text_cell(requirement->value),
                              text_cell(reason_for(requirement, &because))});
    buffer_release(&because);
}

static void list_requirements(struct job *job)
{
    job_check(job, eltool_target_requirements(job->target, job->path, list_requirement, job,
                                              &job->error));
}

static void put_dependency(const char *line, void *data)
{
    struct buffer *out = data;
    put(out, !out->used ? "" : format_is("deb") ? ", " : "\n");
    put_name(out, line);
}

/* All operands are taken to go into one package. */
static int write_dependencies(void)
{
    struct eltool_error error;
    struct buffer out = {0};
    struct strings paths = {0};
    struct eltool_target *target = open_first_target();
    struct operands operands = gather_operands(target);
    for (size_t i = 0; i < operands.count; i++) {
        if (operands.items[i].failure) {
            complain(operands.items[i].path, "%s", strerror(operands.items[i].failure));
            exit(EXIT_TROUBLE);
        }
        strings_add(&paths, operands.items[i].path);
    }
    strings_add(&paths, NULL);
    bool is_done = eltool_target_dependencies(
        target, paths.items, format_is("deb") ? ELTOOL_PACKAGE_DEB : ELTOOL_PACKAGE_RPM,
        put_dependency, &out, &error);
    exit_unless(is_done, &error);
    hide_progress();
    put(&out, out.used ? "\n" : "");
    write_to_stdout(&out);
    buffer_release(&out);
    free(paths.items);
    release_operands(&operands);
    eltool_target_close(target);
    return EXIT_YES;
}

static int run(void)
{
    choose_view(settings.view);
    return format_is("deb") || format_is("rpm") ? write_dependencies() : run_jobs().status;
}

const struct command requires_command = {
    .name = "requires",
    .operands = "FILE...",
    .summary = "What a target must have: machine, libraries, versions, wheel tag",
    .examples = "  eltool requires app.tar.gz\n"
                "  eltool requires --format=tsv --columns=kind,value dist/*.whl | grep ^tag\n"
                "  eltool requires --format=deb debian/tmp\n",
    .traits = READS_FILES | HAS_ROWS | IGNORES_ENVIRONMENT | TAKES_FOLDERS_WHOLE,
    .own_formats = (const char *const[]){"deb", "rpm", NULL},
    .main = run,
    .views =
        (const struct view[]){{NULL, columns, NULL, "kind,value,because", list_requirements}, {0}},
};
