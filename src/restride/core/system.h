/* All that differs between Linux, macOS and Windows. No other file asks which system it is on. */
#pragma once

#include "types.h"

/* The core's one lock. A forked child finds it free. */
void rs_lock(void);
void rs_unlock(void);

/* A thread waits for one of these with the lock held, and may wake without cause. */
typedef enum { RS_WORK_POSTED, RS_WORK_FINISHED, RS_WORK_RESUMED, RS_CONDITIONS } rs_condition;

void rs_wait(rs_condition condition);
void rs_wait_briefly(rs_condition condition); /* for about 10 ms at most */
void rs_wake_one(rs_condition condition);

/* Starts a thread that nobody joins, and that handles no signal but those of its own faults. False if the system
 * refuses. */
typedef void rs_routine(void);
bool rs_start_thread(rs_routine *routine, size_t stack_bytes);

void rs_yield(void);

/* Has the routine called in every child of a fork from now on. */
void rs_after_fork(rs_routine *routine);

/* Since some time in the past. It never goes back. */
double rs_seconds_now(void);

/* A set of CPUs, in the system's own form. Equal sets have equal bytes. */
typedef struct {
    uint64_t words[16];
} rs_cpus;

/* Finds those that the calling thread may run on, and gives their number. */
int rs_get_cpus(rs_cpus *cpus);

/* Confines the calling thread to them. False if the system refuses. */
bool rs_set_cpus(const rs_cpus *cpus);

/* On x86 any program can ask the CPU what it is. On aarch64 only the system can. */
bool rs_has_dot_products(void);
uint64_t rs_arm_core_id(void); /* MIDR_EL1 of the core that asks; 0 if that is not known */
