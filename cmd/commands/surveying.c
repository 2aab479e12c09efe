#include "commands/surveying.h"

#include <stdlib.h>
#include <sys/param.h>

#include "commands/shipments.h"

enum {
    MANY_FILES = 1500
};

struct eltool_checker *checker;

static struct {
    struct eltool_checker **items;
    size_t count;
} checkers;

static struct strings applied; /* names and values in turn */
static struct shipments shipments;

/* It keeps a baseline that is a package open, and shows the progress of reading that. */
static struct eltool_target *baseline_holder;
static bool baseline_is_package;

static _Noreturn void exit_with(const struct eltool_error *error)
{
    report_error(error);
    exit(EXIT_TROUBLE);
}

void open_checker(void)
{
    struct eltool_error error;
    if (!(checker = eltool_checker_open(&error)))
        exit_with(&error);
    checkers.items =
        room_for_one_more(checkers.items, checkers.count, sizeof(struct eltool_checker *));
    checkers.items[checkers.count++] = checker;
}

static bool set(const char *setting, const char *value, struct eltool_error *error)
{
    const char *platform = settings.target.platform;
    return (!platform || eltool_checker_set(checker, "platform", platform, error)) &&
           eltool_checker_set(checker, setting, value, error);
}

static void set_for_this(const char *setting, const char *value)
{
    struct eltool_error error;
    if (!set(setting, value, &error))
        exit_with(&error);
}

static void hold_baseline(const char *path)
{
    struct eltool_error ignored;
    struct eltool_target_options options = {sizeof options, .platform = settings.target.platform,
                                            .progress = settings.target.progress};
    eltool_target_close(baseline_holder);
    baseline_holder = eltool_target_open(&options, &ignored);
    baseline_is_package = baseline_holder && eltool_target_package(baseline_holder, path, &ignored);
    hide_progress();
}

bool set_for_all(const char *setting, const char *value, struct eltool_error *error)
{
    if (!strcmp(setting, "baseline") && value)
        hold_baseline(value);
    if (!set(setting, value, error))
        return false;
    strings_add(&applied, setting);
    strings_add(&applied, value);
    return true;
}

void set_or_exit(const char *setting, const char *value)
{
    struct eltool_error error;
    if (!set_for_all(setting, value, &error))
        exit_with(&error);
}

/* A folder's baseline is that of its own files, and not of the packages among them. */
static void open_next_checker(const struct shipment *shipment)
{
    open_checker();
    for (size_t i = 0; i < applied.count; i += 2)
        if (strcmp(applied.items[i], "baseline") != 0 || !shipment->was_found ||
            baseline_is_package)
            set_for_this(applied.items[i], applied.items[i + 1]);
}

void check_file(struct job *job)
{
    job_check_opened(job, eltool_checker_check(checker, job->target, job->path, &job->error));
}

static void note_operands(struct eltool_target *target, const struct shipment *shipment)
{
    struct eltool_error error;
    for (size_t i = 0; i < shipment->operands.count; i++) {
        const struct input *operand = &shipment->operands.items[i];
        char *real = operand->failure ? NULL : eltool_target_path(target, operand->path, &error);
        if (!real && !operand->failure && error.status == ELTOOL_NO_MEMORY)
            exit_with(&error);
        if (real && *real)
            set_for_this("tree", real);
        if (real && shipment->packages.count)
            set_for_this("package", operand->path);
        free(real);
    }
}

static void note_top_file(const char *path)
{
    add_if_package(&shipments, path);
}

static void aim_at(const struct shipment *shipment)
{
    settings.saves_memory = shipment->kind == ELTOOL_PACKAGE_IMAGE && !settings.jobs;
    if (shipment->kind == ELTOOL_PACKAGE_IMAGE)
        settings.target.root = shipment->packages.items[0];
    for (size_t i = 0; is_installed(shipment->kind) && i < shipment->packages.count; i++)
        strings_add(&settings.overlays, shipment->packages.items[i]);
    bool holds_packages = shipment->kind == ELTOOL_PACKAGE_ARCHIVE && !shipment->was_found;
    settings.note_top_file = holds_packages ? note_top_file : NULL;
}

static struct outcome run_shipment(struct shipment *shipment, shipment_finisher *finish, void *data)
{
    struct eltool_target *target = open_first_target();
    if (!target)
        return (struct outcome){.status = EXIT_TROUBLE};
    note_operands(target, shipment);
    struct outcome outcome = run_operands(target, &shipment->operands);
    /* The survey of a large tree needs their memory. For a small one it is not worth the time. */
    if (outcome.answered > MANY_FILES)
        close_spare_targets();
    /* What could not be read, or holds nothing but packages, has lost no file of the baseline. */
    bool is_void = !outcome.answered && !shipment->packages.count &&
                   (outcome.status == EXIT_TROUBLE || shipments.count > 1);
    struct eltool_target *spare = outcome.target || is_void ? NULL : open_first_target();
    target = outcome.target ? outcome.target : spare;
    if (!is_void && (!target || !finish(target, data)))
        outcome.status = EXIT_TROUBLE;
    /* A pure wheel has been checked, and is sound. */
    outcome.answered += !outcome.answered && shipment->packages.count;
    eltool_target_close(spare);
    return outcome;
}

static struct outcome survey_shipment(struct shipment *shipment, shipment_finisher *finish,
                                      void *data)
{
    const char *root = settings.target.root;
    size_t overlays = settings.overlays.count;
    aim_at(shipment);
    struct outcome outcome = run_shipment(shipment, finish, data);
    settings.target.root = root;
    settings.overlays.count = overlays;
    return outcome;
}

static bool sort_operands(void)
{
    if (!(shipments.target = open_first_target()))
        return false;
    struct operands operands = gather_operands();
    for (size_t i = 0; i < operands.count; i++)
        add_to_shipments(&shipments, &operands.items[i]);
    for (size_t i = 0; i < shipments.count; i++)
        shipments.items[i]->operands.many = operands.many;
    release_operands(&operands);
    return true;
}

struct outcome survey_files(shipment_finisher *finish, void *data)
{
    struct outcome total = {0};
    for (size_t i = 0; settings.hosts.count > 1 && i < settings.hosts.count; i++)
        set_or_exit("host", settings.hosts.items[i]);
    if (!sort_operands())
        return (struct outcome){.status = EXIT_TROUBLE};
    while (shipments.started < shipments.count) {
        struct shipment *shipment = shipments.items[shipments.started++];
        if (shipments.started > 1) {
            forget_jobs();
            open_next_checker(shipment);
        }
        struct outcome outcome = survey_shipment(shipment, finish, data);
        total.status = MAX(total.status, outcome.status);
        total.answered += outcome.answered;
    }
    release_shipments(&shipments);
    complain_if_none(total);
    return total;
}

void close_checkers(void)
{
    while (checkers.count)
        eltool_checker_close(checkers.items[--checkers.count]);
    eltool_target_close(baseline_holder);
}
