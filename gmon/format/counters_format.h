/* What passes between the recorder and the processes whose calls it counts. Both sides run on one
 * machine and come from one release, so integers are in the host's order. Freestanding. */
#ifndef GMON_COUNTERS_FORMAT_H
#define GMON_COUNTERS_FORMAT_H

#include <stdint.h>

/* The recorder's datagram socket, in the folder of the processes' profiles. Each request carries
 * two descriptors: a socket for the reply, and a file. */
#define ARCPROF_RECORDER_SOCKET "recorder"

enum arcprof_request_kind {
    /* The file is a loaded module and the text its path. The vDSO comes with no file. The reply
     * carries the module's plan, if it is to be counted. */
    ARCPROF_REQUEST_PROGRAM,
    ARCPROF_REQUEST_LIBRARY,
    /* The file holds the counters of a run, and the text is the path of its profile. */
    ARCPROF_REQUEST_COUNTERS,
    /* There is no file. The run whose profile is at this path cannot count at all. */
    ARCPROF_REQUEST_NO_COUNTERS,
};

struct arcprof_request {
    uint32_t kind;
    char text[4096]; /* ends with a NUL, and the message may end there too */
};

struct arcprof_reply {
    uint32_t module; /* the recorder's number for it, from 1; 0 if it cannot be read */
    uint32_t uses_counter_register;
};

/* Why calls were not counted. */
enum arcprof_obstacle {
    ARCPROF_NO_OBSTACLE,
    /* These concern one module. */
    ARCPROF_OBSTACLE_CODE_DIFFERS,
    ARCPROF_OBSTACLE_POLICY,
    ARCPROF_OBSTACLE_NO_ROOM,
    ARCPROF_OBSTACLE_SHADOW_STACK,
    /* These concern every count of a run. */
    ARCPROF_OBSTACLE_COUNTER_REGISTER,
    ARCPROF_OBSTACLE_THREAD_WITHOUT_COUNTERS,
    ARCPROF_OBSTACLE_STARTED_LATE,
    ARCPROF_OBSTACLE_UNSEEN_PLUGINS,
    ARCPROF_OBSTACLE_LIMIT
};

/* A run's counters are a sparse file of equal areas, whose pages exist only once they are touched.
 * A module has the same range of u64 counters in each area. */
enum {
    /* The header is at its start. In place of a module's counters it has its imports' targets. */
    ARCPROF_SHARED_AREA,
    ARCPROF_SCRATCH_AREA, /* takes the calls that the runtime itself causes */
    /* Each later area belongs to the THREAD block whose id is its number less 1. */
};

enum { ARCPROF_MOST_MODULES = 4000 };

struct arcprof_counters_header {
    uint64_t area_size;
    uint32_t obstacles;    /* a bit for each enum arcprof_obstacle that concerns the whole run */
    uint32_t next_counter; /* these two may run past their limits */
    uint32_t module_count;
    /* Each module that a process of the run has loaded, perhaps more than once. */
    struct arcprof_counted_module {
        uint32_t module;        /* stored last */
        uint32_t first_counter; /* 0 if it has none */
        uint32_t obstacle;      /* one that kept a process from applying its plan */
    } modules[ARCPROF_MOST_MODULES];
};

/* An import's target is a module's number in the high half, and an address in the low half that
 * counts from the module's first page. It is 0 while that is unknown. */
#define ARCPROF_TARGET_VARIES UINT64_MAX

#endif
