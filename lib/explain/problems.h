/*
 * Putting problems into words. That can take further searching, so it waits until they are asked
 * for.
 */
#ifndef EXPLAIN_PROBLEMS_H
#define EXPLAIN_PROBLEMS_H

#include "process/process.h"

/* Fills in its message and advice. */
void word_problem(struct eltool_process *process, struct problem *problem);

#endif
