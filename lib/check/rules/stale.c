/* Code that a running process has mapped, and that is no longer on the disk. */
#include "check/rules/rules.h"
#include "system/running.h"

/* A library that is gone is a finding of the restart too, but a plugin may not be opened again. */
static void report_stale(struct check *check, const struct mapped_object *object, bool is_program)
{
    const char *name = base_name(object->path);
    if (object->state == ELTOOL_STATE_REPLACED)
        report(check, name, "restart the process, but only if check finds no error",
               "still runs the old %s, which has been replaced", object->path)
            ->cause = is_program ? "replaced program" : "replaced libraries";
    else if (is_program)
        report(check, name, "install the program again",
               "cannot be started again, because %s is gone", object->path)
            ->is_error = true;
    else
        report(check, name, "before a restart, see that the file is made anew or no longer needed",
               "still runs %s, which is gone", object->path)
            ->cause = "deleted libraries";
}

void check_stale_code(struct check *check)
{
    const struct running *running = check->target->running;
    if (!running || !same_text(check->path, running->program))
        return;
    /* A file from memfd_create has never been on a disk. */
    list_each (object, running->objects)
        if (object->state != ELTOOL_STATE_CURRENT && !starts_with(object->mapping->path, "/memfd:"))
            report_stale(check, object, object == running->objects.items);
}
