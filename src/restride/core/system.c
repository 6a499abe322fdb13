#define _GNU_SOURCE
#include "system.h"

enum { BRIEF_MILLISECONDS = 10 };

/* Threads and time */

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <windows.h>

static SRWLOCK lock = SRWLOCK_INIT;
static CONDITION_VARIABLE conditions[RS_CONDITIONS]; /* CONDITION_VARIABLE_INIT is all zeros */

void rs_lock(void) { AcquireSRWLockExclusive(&lock); }
void rs_unlock(void) { ReleaseSRWLockExclusive(&lock); }
void rs_wait(rs_condition c) { SleepConditionVariableSRW(&conditions[c], &lock, INFINITE, 0); }
void rs_wait_briefly(rs_condition c) { SleepConditionVariableSRW(&conditions[c], &lock, BRIEF_MILLISECONDS, 0); }
void rs_wake_one(rs_condition c) { WakeConditionVariable(&conditions[c]); }

static unsigned __stdcall enter(void *routine) {
    ((rs_routine *)routine)();
    return 0;
}

bool rs_start_thread(rs_routine *routine, size_t stack_bytes) {
    const uintptr_t thread =
        _beginthreadex(NULL, (unsigned)stack_bytes, enter, (void *)routine, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread) CloseHandle((HANDLE)thread);
    return thread != 0;
}

void rs_yield(void) { SwitchToThread(); }
void rs_after_fork(RS_UNUSED rs_routine *routine) {}
double rs_seconds_now(void) { return (double)GetTickCount64() * 1e-3; }

#else
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t conditions[RS_CONDITIONS];
} monitor;

#define UNUSED_MONITOR \
    { \
        PTHREAD_MUTEX_INITIALIZER, { PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER } \
    }

static monitor shared = UNUSED_MONITOR;

/* A forked child has none of the threads, and perhaps a lock that one of them held. */
static void free_lock(void) { shared = (monitor)UNUSED_MONITOR; }
__attribute__((constructor)) static void watch_forks(void) { rs_after_fork(free_lock); }

void rs_lock(void) { pthread_mutex_lock(&shared.lock); }
void rs_unlock(void) { pthread_mutex_unlock(&shared.lock); }
void rs_wait(rs_condition c) { pthread_cond_wait(&shared.conditions[c], &shared.lock); }
void rs_wake_one(rs_condition c) { pthread_cond_signal(&shared.conditions[c]); }

void rs_wait_briefly(rs_condition c) {
    enum { MILLISECOND = 1000000, SECOND = 1000 * MILLISECOND };
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec += BRIEF_MILLISECONDS * MILLISECOND;
    end.tv_sec += end.tv_nsec / SECOND;
    end.tv_nsec %= SECOND;
    pthread_cond_timedwait(&shared.conditions[c], &shared.lock, &end);
}

static void *enter(void *routine) {
    ((rs_routine *)routine)();
    return NULL;
}

bool rs_start_thread(rs_routine *routine, size_t stack_bytes) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    sigset_t every, before;
    sigfillset(&every);
    /* A fault whose signal is blocked kills the process without its handler, such as Python's faulthandler. */
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&every, faults[i]);
    pthread_sigmask(SIG_SETMASK, &every, &before);
    pthread_t thread;
    const bool started = pthread_create(&thread, &attributes, enter, (void *)routine) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void rs_yield(void) { sched_yield(); }
void rs_after_fork(rs_routine *routine) { pthread_atfork(NULL, NULL, routine); }

double rs_seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
#endif

/* Affinity */

#if defined(_WIN32)
int rs_get_cpus(rs_cpus *cpus) {
    GROUP_AFFINITY own = {0};
    GetThreadGroupAffinity(GetCurrentThread(), &own);
    *cpus = (rs_cpus){{own.Mask, own.Group}};
    return __builtin_popcountll(own.Mask);
}

bool rs_set_cpus(const rs_cpus *cpus) {
    const GROUP_AFFINITY wanted = {.Mask = cpus->words[0], .Group = (WORD)cpus->words[1]};
    return SetThreadGroupAffinity(GetCurrentThread(), &wanted, NULL);
}

#elif defined(__linux__)
int rs_get_cpus(rs_cpus *cpus) {
    *cpus = (rs_cpus){0};
    if (sched_getaffinity(0, sizeof *cpus, (cpu_set_t *)cpus) != 0) return (int)sysconf(_SC_NPROCESSORS_ONLN);
    return CPU_COUNT_S(sizeof *cpus, (cpu_set_t *)cpus);
}

bool rs_set_cpus(const rs_cpus *cpus) { return sched_setaffinity(0, sizeof *cpus, (const cpu_set_t *)cpus) == 0; }

#else /* macOS confines no thread. */
int rs_get_cpus(rs_cpus *cpus) {
    *cpus = (rs_cpus){0};
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

bool rs_set_cpus(RS_UNUSED const rs_cpus *cpus) { return false; }
#endif

/* ARM's features */

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

bool rs_has_dot_products(void) { return getauxval(AT_HWCAP) & HWCAP_ASIMDDP; }

uint64_t rs_arm_core_id(void) {
    enum { CAN_READ_IDS = 1 << 11 };
    uint64_t id = 0;
    if (getauxval(AT_HWCAP) & CAN_READ_IDS) __asm__ volatile("mrs %0, midr_el1" : "=r"(id));
    return id;
}

#elif defined(__aarch64__) && defined(__APPLE__)
/* Every Mac has them, from the M1 on. macOS 11 has no sysctl that says so. */
bool rs_has_dot_products(void) { return true; }
uint64_t rs_arm_core_id(void) { return 0; }

#else
bool rs_has_dot_products(void) { return false; }
uint64_t rs_arm_core_id(void) { return 0; }
#endif
