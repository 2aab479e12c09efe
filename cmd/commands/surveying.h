/* What check and roles share: a pass over each shipment, with a checker of its own. */
#ifndef COMMANDS_SURVEYING_H
#define COMMANDS_SURVEYING_H

#include "commands/commands.h"

/* That of the shipment in hand. */
extern struct eltool_checker *checker;

/* Exits if it fails. */
void open_checker(void);
/* For all shipments. */
bool set_for_all(const char *setting, const char *value, struct eltool_error *error);
void set_or_exit(const char *setting, const char *value);

/* The function of the view. */
void check_file(struct job *job);

/* Is called for each shipment after its jobs. False if it has reported a failure. */
typedef bool shipment_finisher(struct eltool_target *target, void *data);
/* The outcome has no target. */
struct outcome survey_files(shipment_finisher *finish, void *data);
/* The findings last until then. */
void close_checkers(void);

#endif
