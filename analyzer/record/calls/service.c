#include "analyzer/record/calls/service.h"

#include "analyzer/base/base_name.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { REPLY_SOCKET, FILE_SENT, DESCRIPTORS };

union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(DESCRIPTORS * sizeof(int))];
};

/* The path goes through a descriptor of the folder, since an address has room for few bytes. Only
 * processes that know the folder's name can reach the socket, whichever user they have become. */
static bool bind_in(int socket, const char *folder)
{
    int descriptor = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", descriptor,
               ARCPROF_RECORDER_SOCKET);
    bool is_bound = bind(socket, (struct sockaddr *)&address, sizeof address) == 0 &&
                    chmod(address.sun_path, 0666) == 0;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return is_bound;
}

struct call_service *call_service_new(const char *folder, struct call_choice choice,
                                      const char *runtime, GError **error)
{
    struct call_service *service = g_new0(struct call_service, 1);
    service->runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, run_counters_free);
    service->unread = g_ptr_array_new();
    g_mutex_init(&service->lock);
    call_modules_init(&service->modules, choice, runtime);
    service->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (service->socket >= 0 && bind_in(service->socket, folder))
        return service;
    gmon_fail_errno(error, folder, "cannot make the socket that --calls needs (set TMPDIR)");
    call_service_free(service);
    return NULL;
}

void call_service_free(struct call_service *service)
{
    call_service_stop(service);
    g_ptr_array_unref(service->unread);
    g_hash_table_unref(service->runs);
    call_modules_clear(&service->modules);
    g_mutex_clear(&service->lock);
    g_free(service);
}

static void send_reply(int socket, const struct call_module *module)
{
    struct arcprof_reply reply = {module ? module->number : 0,
                                  module && module->uses_counter_register};
    struct iovec part = {&reply, sizeof reply};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    union control control = {.header = {.cmsg_len = CMSG_LEN(sizeof(int)),
                                        .cmsg_level = SOL_SOCKET,
                                        .cmsg_type = SCM_RIGHTS}};
    if (module && module->plan.plan) {
        memcpy(CMSG_DATA(&control.header), &module->plan.descriptor, sizeof(int));
        message.msg_control = &control;
        message.msg_controllen = CMSG_SPACE(sizeof(int));
    }
    sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* A build starts thousands of runs, so each start lets go of those that have ended. `descriptor` is
 * -1 for a run that could make no counters. */
static void add_run(struct call_service *service, const char *path, int descriptor)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&service->lock);
    for (guint i = service->unread->len; i-- > 0;)
        if (run_counters_read_if_final(service->unread->pdata[i]))
            g_ptr_array_remove_index_fast(service->unread, i);
    if (g_hash_table_contains(service->runs, base_name(path)))
        return;
    struct run_counters *run = run_counters_new(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
    if (run->descriptor < 0)
        run->obstacles = 1U << ARCPROF_OBSTACLE_NO_ROOM;
    g_hash_table_insert(service->runs, g_strdup(base_name(path)), run);
    g_ptr_array_add(service->unread, run);
}

static void answer(struct call_service *service, const struct arcprof_request *request,
                   const int descriptors[DESCRIPTORS])
{
    const struct call_module *module = NULL;
    if (request->kind == ARCPROF_REQUEST_PROGRAM || request->kind == ARCPROF_REQUEST_LIBRARY)
        module = call_modules_add(&service->modules, descriptors[FILE_SENT], request->text,
                                  request->kind == ARCPROF_REQUEST_PROGRAM);
    else
        add_run(service, request->text, descriptors[FILE_SENT]);
    send_reply(descriptors[REPLY_SOCKET], module);
}

/* Returns false once the socket has been shut down. */
static bool serve_one(struct call_service *service)
{
    struct arcprof_request request = {0};
    union control control = {.bytes = {0}};
    struct iovec part = {&request, sizeof request - 1};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    ssize_t size = recvmsg(service->socket, &message, MSG_CMSG_CLOEXEC);
    if (size <= 0)
        return size < 0 && errno == EINTR;
    int descriptors[DESCRIPTORS] = {-1, -1};
    if (message.msg_controllen > 0 && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(descriptors, CMSG_DATA(&control.header),
               MIN(control.header.cmsg_len - CMSG_LEN(0), sizeof descriptors));
    answer(service, &request, descriptors);
    for (int i = 0; i < DESCRIPTORS; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    return true;
}

/* After the shutdown a process that asks gets an error, and does not wait. */
static void *serve(void *argument)
{
    struct call_service *service = argument;
    while (serve_one(service))
        continue;
    shutdown(service->socket, SHUT_RDWR);
    return NULL;
}

void call_service_start(struct call_service *service)
{
    service->thread = g_thread_new("calls", serve, service);
}

void call_service_stop(struct call_service *service)
{
    if (service->socket < 0)
        return;
    shutdown(service->socket, SHUT_RDWR);
    if (service->thread)
        g_thread_join(service->thread);
    close(service->socket);
    service->socket = -1;
    for (guint i = 0; i < service->unread->len; i++)
        run_counters_read(service->unread->pdata[i]);
}

/* A live file's name is that of the profile with more parts after a dot. */
const struct run_counters *call_service_run(const struct call_service *service, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const struct run_counters *run;
    for (char *dot;
         !(run = g_hash_table_lookup(service->runs, name)) && (dot = strrchr(name, '.'));)
        *dot = '\0';
    return run;
}

struct run_counters *call_service_copy_run(struct call_service *service, const char *path)
{
    g_mutex_lock(&service->lock);
    const struct run_counters *run = call_service_run(service, path);
    struct run_counters *copy = run ? run_counters_copy(run) : NULL;
    g_mutex_unlock(&service->lock);
    return copy;
}
