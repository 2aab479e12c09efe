/* Code that a running process has mapped, and that is no longer on the disk. */
#include "check/rules/rules.h"
#include "system/running.h"

void check_stale_code(struct check *check)
{
    const struct running *running = check->target->running;
    if (!running || !same_text(check->path, running->program))
        return;
    list_each (object, running->objects) {
        bool is_program = object == running->objects.items;
        const char *fate = object->state == ELTOOL_STATE_REPLACED ? "replaced" : "deleted";
        /* A file from memfd_create has never been on a disk. */
        if (object->state == ELTOOL_STATE_CURRENT || starts_with(object->mapping->path, "/memfd:"))
            continue;
        if (is_program && !running->restart) {
            report(check, base_name(object->path), "install the program again",
                   "cannot be started again, because %s has been deleted", object->path)
                ->is_error = true;
            continue;
        }
        report(check, base_name(object->path), "restart the process",
               "still runs the old %s, which has been %s", object->path, fate)
            ->cause = words(check, "process %d", running->procfs.pid);
    }
}
