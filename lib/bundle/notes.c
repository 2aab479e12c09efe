/* What there is to say about a bundle besides its files. */
#include "bundle/bundle.h"

void add_note(struct bundle *bundle, enum eltool_bundle_note_kind kind, const char *subject,
              const char *advice, const char *format, ...)
{
    struct arena *arena = &bundle->arena;
    va_list values;
    va_start(values, format);
    const char *message = arena_vprintf(arena, format, values);
    va_end(values);
    bundle->public.loads &= kind != ELTOOL_BUNDLE_FAULT;

    /* One reason is enough for a hint. */
    const char *key =
        text_of(bundle, "%d %s: %s", kind, subject, kind == ELTOOL_BUNDLE_HINT ? "" : message);
    struct eltool_bundle_note *note = arena_new(arena, struct eltool_bundle_note, 1);
    if (!note || !map_add(arena, &bundle->noted, key, note))
        return;
    *note = (struct eltool_bundle_note){NULL, kind, arena_text(arena, subject), message,
                                        arena_text(arena, advice)};
    *bundle->last_note = note;
    bundle->last_note = &note->next;
}
