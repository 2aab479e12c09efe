/* What the files for one system ask of its processor, its pages, its GPUs and its driver. */
#ifndef REQUIRES_HARDWARE_H
#define REQUIRES_HARDWARE_H

#include "hardware/fatbin.h"
#include "survey/survey.h"

struct hardware_needs {
    const struct member *member;
    unsigned cpu_level;
    const char *instruction; /* that shows the level, or NULL */
    bool is_code_unread;
    uint64_t page_size; /* 0 if the machine has no larger pages */
    struct cuda_needs cuda;
};

typedef LIST(const struct hardware_needs *) hardware_list;
typedef void row_adder(void *data, enum eltool_requirement_kind kind, const char *value,
                       const struct member *file, const char *subject);

/* The caller sets the member. */
bool read_hardware_needs(const struct nvidia_table *table, struct object *object,
                         struct arena *arena, struct hardware_needs *needs,
                         struct eltool_error *error);
void summarize_hardware(const struct survey *survey, hardware_list files,
                        const struct nvidia_table *table, struct arena *arena, row_adder *add,
                        void *data);

#endif
