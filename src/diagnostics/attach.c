// A request is five terminated strings: the protocol's version, an operation and three arguments. The reply
// is a status on a line of its own, and then text until the connection closes.
#include "diagnostics/attach.h"

#include "base/events.h"
#include "base/memory_stream.h"
#include "base/options.h"
#include "diagnostics/thread_dump.h"
#include "runtime/java_thread.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define PART_COUNT (2 + ATTACH_ARGUMENT_COUNT)
#define REQUEST_SIZE_LIMIT (256 * KIB)
#define REQUEST_SECONDS 10 // of silence, after which half a request is dropped
#define REPLY_SECONDS 600  // for which a tool may read nothing
#define CONNECTION_LIMIT 32
#define STATUS_FAILED (-1)
#define STATUS_WRONG_VERSION 101
#define ACCEPTOR_STACK_SIZE (64 * KIB)
#define CONNECTION_STACK_SIZE (2 * MIB)

static Mutex lock;
static int listening = -1;
static sem_t free_connections;

static bool is_trusted(uid_t user) { return user == geteuid() || user == 0; }

static struct sockaddr_un socket_address(pid_t process, const char *suffix) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, TOOLS_FOLDER "/.java_pid%d%s", process, suffix);
    return address;
}

// ---- One connection

static void reply(int connection, int status, Text text) {
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = REPLY_SECONDS},
               sizeof(struct timeval));
    dprintf(connection, "%d\n", status);
    os_write_all(connection, text.bytes, text.length);
}

static bool refuse(int connection, int status, const char *why) {
    reply(connection, status, text_of(why));
    return false;
}

static bool read_request(int connection, char *bytes, const char *parts[PART_COUNT]) {
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = REQUEST_SECONDS},
               sizeof(struct timeval));
    char *start = bytes, *end = bytes, *limit = bytes + REQUEST_SIZE_LIMIT;
    for (int count = 0; count < PART_COUNT;) {
        char *terminator = memchr(start, 0, (size_t)(end - start));
        if (terminator) {
            parts[count++] = start;
            start = terminator + 1;
            if (strcmp(parts[0], "1") != 0)
                return refuse(connection, STATUS_WRONG_VERSION, "Unknown protocol\n");
            continue;
        }
        if (end == limit) return refuse(connection, STATUS_FAILED, "The request is too long\n");
        ssize_t received = TEMP_FAILURE_RETRY(read(connection, end, (size_t)(limit - end)));
        if (received <= 0) return refuse(connection, STATUS_FAILED, "The request is incomplete\n");
        end += received;
    }
    return true;
}

static void answer(int connection, Arena *arena, const char *parts[PART_COUNT]) {
    MemoryStream text;
    Request request = {.arena = arena, .out = memory_stream_open(&text), .thread = thread_attach()};
    int status = attach_run(&request, parts[1], parts + 2);
    java_thread_exit(request.thread);
    thread_detach(request.thread);
    reply(connection, status, memory_stream_close(&text, arena));
}

static void *serve(void *argument) {
    int connection = (int)(intptr_t)argument;
    thread_set_os_name("Attach Listener");
    SCOPED_ARENA(arena);
    const char *parts[PART_COUNT];
    if (read_request(connection, arena_allocate_raw(&arena, REQUEST_SIZE_LIMIT), parts))
        answer(connection, &arena, parts);
    close(connection);
    sem_post(&free_connections);
    return NULL;
}

// ---- Listening

static bool is_from_trusted_user(int connection) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && is_trusted(peer.uid);
}

// Until the socket is shut down.
static void *accept_connections(void *argument) {
    enum { MICROS_BEFORE_RETRY = 100000 };
    int server = (int)(intptr_t)argument;
    thread_set_os_name("Attach Listener");
    for (;;) {
        int connection = accept4(server, NULL, NULL, SOCK_CLOEXEC);
        if (connection < 0 && (errno == EINVAL || errno == EBADF || errno == ENOTSOCK)) break;
        if (connection < 0) {
            usleep(MICROS_BEFORE_RETRY); // the process is out of descriptors
        } else if (!is_from_trusted_user(connection)) {
            close(connection);
        } else {
            TEMP_FAILURE_RETRY(sem_wait(&free_connections));
            if (os_start_thread(serve, (void *)(intptr_t)connection, CONNECTION_STACK_SIZE)) continue;
            refuse(connection, STATUS_FAILED, "The VM cannot start another thread\n");
            close(connection);
            sem_post(&free_connections);
        }
    }
    if (errno == EINVAL) close(server);
    return NULL;
}

// Tools connect as soon as they see the name, and insist on its owner, group and mode.
static int open_socket(void) {
    struct sockaddr_un draft = socket_address(getpid(), ".tmp"), final = socket_address(getpid(), "");
    int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    unlink(draft.sun_path);
    if (server >= 0 && fchmod(server, S_IRUSR | S_IWUSR) == 0 && bind(server, &draft, sizeof draft) == 0 &&
        listen(server, CONNECTION_LIMIT) == 0 && lchown(draft.sun_path, geteuid(), getegid()) == 0 &&
        rename(draft.sun_path, final.sun_path) == 0 &&
        os_start_thread(accept_connections, (void *)(intptr_t)server, ACCEPTOR_STACK_SIZE))
        return server;
    fprintf(stderr, "Carafe: tools cannot attach through %s: %s\n", final.sun_path, strerror(errno));
    unlink(draft.sun_path);
    unlink(final.sun_path);
    close(server);
    return -1;
}

static void remove_socket(UNUSED const void *event) { unlink(socket_address(getpid(), "").sun_path); }

static void prepare(void) {
    sem_init(&free_connections, 0, CONNECTION_LIMIT);
    event_listen(EVENT_VmExiting, remove_socket);
    event_listen(EVENT_VmQuitting, remove_socket);
}

// Those who clean /tmp take the sockets of old processes too, so it may have to be made again.
bool attach_listen(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (options.disable_attach) return false;
    pthread_once(&once, prepare);
    mutex_lock(&lock);
    bool is_missing = listening < 0 || access(socket_address(getpid(), "").sun_path, F_OK) != 0;
    if (is_missing) {
        if (listening >= 0) shutdown(listening, SHUT_RDWR);
        listening = open_socket();
    }
    mutex_unlock(&lock);
    return is_missing;
}

// Where containers share the folder, a living VM in another may have the same id.
static bool is_abandoned(const struct sockaddr_un *address) {
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool is_refused = connect(probe, address, sizeof *address) != 0 && errno == ECONNREFUSED;
    close(probe);
    return is_refused;
}

void attach_remove_stale_socket(pid_t process) {
    mutex_lock(&lock);
    struct sockaddr_un address = socket_address(process, "");
    if ((process != getpid() || listening < 0) && is_abandoned(&address)) unlink(address.sun_path);
    mutex_unlock(&lock);
}

static bool has_knocked_in(const char *folder) {
    SCOPED_ARENA(arena);
    struct stat file;
    return lstat(arena_format(&arena, "%s/.attach_pid%d", folder, getpid()), &file) == 0 &&
           is_trusted(file.st_uid);
}

void diagnostics_answer_quit(Thread *thread) {
    // A tool that was killed leaves its file, which must not swallow every later signal.
    if (!((has_knocked_in(".") || has_knocked_in(TOOLS_FOLDER)) && attach_listen()))
        thread_dump_to_output(thread);
}
