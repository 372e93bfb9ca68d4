/* A version is a text that names a file, and changes whenever the file does. */
#ifndef ANALYZER_RECORD_FILE_VERSION_H
#define ANALYZER_RECORD_FILE_VERSION_H

/* These return NULL if there is no such file. The caller frees the text. */
char *file_version_of(int descriptor);
char *file_version_at(const char *path);

#endif
