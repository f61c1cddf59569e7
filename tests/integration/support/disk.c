// Stands between a process and libc's writes and syncs. disk.rs builds it and sets its switches.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static const char *path_of(const char *name) {
    static _Thread_local char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("DISK_SWITCHES"), name);
    return path;
}

static int is_on(const char *name) { return access(path_of(name), F_OK) == 0; }

static int is_stalled(int file) {
    char link[64], target[PATH_MAX] = {0}, part[PATH_MAX] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(path_of("stalled"), part, sizeof part - 1) > 0 &&
           readlink(link, target, sizeof target - 1) > 0 && strstr(target, part);
}

// Returns whether the sync is to fail.
static int before_sync(int file) {
    static atomic_int syncs;
    const char *fatal = getenv("DISK_KILL_AT_SYNC");
    if (fatal && ++syncs == atoi(fatal)) kill(getpid(), SIGKILL);
    if (!is_stalled(file)) return 0;
    close(creat(path_of("waiting"), 0600));
    while (is_stalled(file) && !is_on("failing")) usleep(2000);
    int fails = is_stalled(file);
    errno = EIO;
    return fails;
}

static int has_no_room(int file) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !is_on("full")) return 0;
    errno = ENOSPC;
    return 1;
}

int fsync(int file) {
    return before_sync(file) ? -1 : REAL(fsync)(file);
}

int fdatasync(int file) {
    return before_sync(file) ? -1 : REAL(fdatasync)(file);
}

ssize_t write(int file, const void *bytes, size_t count) {
    return has_no_room(file) ? -1 : REAL(write)(file, bytes, count);
}

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset) {
    return has_no_room(file) ? -1 : REAL(pwrite64)(file, bytes, count, offset);
}

int statvfs(const char *path, struct statvfs *disk) {
    int result = REAL(statvfs)(path, disk);
    if (is_on("nearly-full")) disk->f_bavail = (2 << 20) / disk->f_frsize;
    return result;
}
