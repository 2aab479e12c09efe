/*
 * A library need not load by itself: what it lacks may come from the paths and symbols of whatever
 * loads it. So another file's process, which holds that library and does not have the same finding,
 * is a witness that the finding is no fault.
 */
#ifndef CHECK_WITNESSES_H
#define CHECK_WITNESSES_H

#include "check/check.h"

/* Marks such findings as explained. */
bool hear_witnesses(struct eltool_checker *checker, struct eltool_error *error);

#endif
