#include "analyzer/record/outside/wait_kind.h"

#include <sys/syscall.h>

#define CALL(name, kind) [SYS_##name] = ARCPROF_MARK_WAIT_##kind

/* The later ones exist only on older machines, on 32-bit ones, or in newer kernels. */
static const uint8_t kinds[] = {
    CALL(futex, LOCK),
    CALL(flock, LOCK),
    CALL(fcntl, LOCK),
    CALL(nanosleep, SLEEP),
    CALL(clock_nanosleep, SLEEP),
    CALL(read, READ),
    CALL(readv, READ),
    CALL(pread64, READ),
    CALL(preadv, READ),
    CALL(preadv2, READ),
    CALL(recvfrom, READ),
    CALL(recvmsg, READ),
    CALL(recvmmsg, READ),
    CALL(accept4, READ),
    CALL(msgrcv, READ),
    CALL(mq_timedreceive, READ),
    CALL(write, WRITE),
    CALL(writev, WRITE),
    CALL(pwrite64, WRITE),
    CALL(pwritev, WRITE),
    CALL(pwritev2, WRITE),
    CALL(sendto, WRITE),
    CALL(sendmsg, WRITE),
    CALL(sendmmsg, WRITE),
    CALL(sendfile, WRITE),
    CALL(connect, WRITE),
    CALL(msgsnd, WRITE),
    CALL(mq_timedsend, WRITE),
    CALL(ppoll, POLL),
    CALL(pselect6, POLL),
    CALL(epoll_pwait, POLL),
    CALL(io_getevents, POLL),
    CALL(wait4, CHILD),
    CALL(waitid, CHILD),
    CALL(clone, CHILD),
    CALL(fsync, DISK),
    CALL(fdatasync, DISK),
    CALL(sync, DISK),
    CALL(syncfs, DISK),
    CALL(msync, DISK),
    CALL(rt_sigsuspend, SIGNAL),
    CALL(rt_sigtimedwait, SIGNAL),
#ifdef SYS_poll
    CALL(poll, POLL),
    CALL(pause, SIGNAL),
    CALL(vfork, CHILD),
    CALL(epoll_wait, POLL),
#endif
#ifdef SYS_semop
    CALL(semop, LOCK),
    CALL(semtimedop, LOCK),
#endif
#ifdef SYS_futex_time64
    CALL(futex_time64, LOCK),
    CALL(semtimedop_time64, LOCK),
    CALL(clock_nanosleep_time64, SLEEP),
    CALL(recvmmsg_time64, READ),
    CALL(ppoll_time64, POLL),
    CALL(pselect6_time64, POLL),
    CALL(rt_sigtimedwait_time64, SIGNAL),
    CALL(fcntl64, LOCK),
    CALL(sendfile64, WRITE),
    CALL(_newselect, POLL),
#endif
#ifdef SYS_select
    CALL(select, POLL),
#endif
#ifdef SYS_accept
    CALL(accept, READ),
#endif
#ifdef SYS_sync_file_range
    CALL(sync_file_range, DISK),
#endif
#ifdef SYS_clone3
    CALL(clone3, CHILD),
    CALL(io_uring_enter, POLL),
    CALL(io_pgetevents, POLL),
#endif
#ifdef SYS_epoll_pwait2
    CALL(epoll_pwait2, POLL),
#endif
#ifdef SYS_futex_waitv
    CALL(futex_waitv, LOCK),
#endif
};

enum arcprof_mark wait_kind_of_system_call(long number)
{
    bool is_known = number >= 0 && (unsigned long)number < sizeof kinds && kinds[number] != 0;
    return is_known ? kinds[number] : ARCPROF_MARK_WAIT_OTHER;
}
