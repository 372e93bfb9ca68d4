#include "runtime/linux/patch/recorder.h"

#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/store/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

/* Room for two descriptors. */
union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(2 * sizeof(int))];
};

static atomic_bool is_forbidden;

void arcprof_recorder_forbid(void)
{
    is_forbidden = true;
}

static const char *socket_path(void)
{
    static ARCPROF_LARGE char path[PATH_MAX];
    const char *output = arcprof_paths_output();
    size_t folder_length = arcprof_length(output);
    while (folder_length > 0 && output[folder_length - 1] != '/')
        folder_length--;
    struct arcprof_text text = ARCPROF_TEXT(path);
    arcprof_text_add_bytes(&text, output, folder_length);
    arcprof_text_add(&text, ARCPROF_RECORDER_SOCKET);
    return path;
}

/* A path that is too long for a socket's address is reached through a descriptor. */
static bool connect_to_recorder(int socket)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct arcprof_text text = ARCPROF_TEXT(address.sun_path);
    const char *path = socket_path();
    int file = -1;
    if (arcprof_length(path) < sizeof address.sun_path) {
        arcprof_text_add(&text, path);
    } else {
        file = arcprof_open(path, O_PATH, 0);
        arcprof_text_add(&text, "/proc/self/fd/");
        arcprof_text_add_number(&text, (uint64_t)file);
    }
    bool is_connected = syscall(SYS_connect, (long)socket, &address, sizeof address) == 0;
    if (file >= 0)
        arcprof_close(file);
    return is_connected;
}

static bool transfer(long call, int socket, struct msghdr *message, long flags)
{
    long size;
    while ((size = syscall(call, (long)socket, message, flags)) < 0 && errno == EINTR)
        continue;
    return size > 0;
}

static bool send_request(enum arcprof_request_kind kind, const char *text, const int files[2])
{
    int socket = (int)syscall(SYS_socket, (long)AF_UNIX, (long)(SOCK_DGRAM | SOCK_CLOEXEC), 0L);
    if (socket < 0)
        return false;
    uint32_t head = kind;
    struct iovec parts[] = {{&head, sizeof head}, {(void *)text, arcprof_length(text) + 1}};
    size_t size = (files[1] >= 0 ? 2 : 1) * sizeof(int);
    union control control = {.header = {.cmsg_len = (socklen_t)CMSG_LEN(size),
                                        .cmsg_level = SOL_SOCKET,
                                        .cmsg_type = SCM_RIGHTS}};
    arcprof_copy(CMSG_DATA(&control.header), files, size);
    struct msghdr message = {.msg_iov = parts,
                             .msg_iovlen = 2,
                             .msg_control = &control,
                             .msg_controllen = (socklen_t)CMSG_SPACE(size)};
    bool is_sent =
        connect_to_recorder(socket) && transfer(SYS_sendmsg, socket, &message, MSG_NOSIGNAL);
    arcprof_close(socket);
    return is_sent;
}

static bool receive_reply(int socket, struct arcprof_reply *reply, int *plan)
{
    union control control = {.bytes = {0}};
    struct iovec part = {reply, sizeof *reply};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (!transfer(SYS_recvmsg, socket, &message, MSG_CMSG_CLOEXEC))
        return false;
    if (message.msg_controllen > 0 && control.header.cmsg_len == CMSG_LEN(sizeof *plan))
        arcprof_copy(plan, CMSG_DATA(&control.header), sizeof *plan);
    return true;
}

/* The recorder then holds the only other end, so the wait ends even if it dies. */
bool arcprof_recorder_ask(enum arcprof_request_kind kind, const char *text, int file,
                          struct arcprof_reply *reply, int *plan)
{
    int ends[2];
    *reply = (struct arcprof_reply){0};
    *plan = -1;
    if (is_forbidden || syscall(SYS_socketpair, (long)AF_UNIX,
                                (long)(SOCK_SEQPACKET | SOCK_CLOEXEC), 0L, ends) != 0)
        return false;
    bool is_sent = send_request(kind, text, (int[]){ends[1], file});
    arcprof_close(ends[1]);
    bool is_answered = is_sent && receive_reply(ends[0], reply, plan);
    arcprof_close(ends[0]);
    return is_answered;
}
