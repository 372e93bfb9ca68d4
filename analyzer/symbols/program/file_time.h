/* Compares the times of files, where nothing better tells whether one of them has changed. */
#ifndef ANALYZER_SYMBOLS_FILE_TIME_H
#define ANALYZER_SYMBOLS_FILE_TIME_H

#include <stdbool.h>
#include <sys/stat.h>

/* When the file was last written, in seconds since 1970. It is 0 for what is no regular file. */
static inline double file_time(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return 0;
    return (double)file.st_mtim.tv_sec + (double)file.st_mtim.tv_nsec / 1e9;
}

/* False if `time` is 0, which stands for an unknown time. */
static inline bool file_is_newer(const char *path, double time)
{
    /* Files that were copied together are moments apart, in either order. */
    const double moment = 0.02;
    return time > 0 && file_time(path) - time > moment;
}

#endif
