/* Names and paths are any bytes; every format needs them as text that it cannot misread. */
#ifndef ANALYZER_REPORT_ENCODING_ESCAPE_H
#define ANALYZER_REPORT_ENCODING_ESCAPE_H

#include "analyzer/report/encoding/text_writer.h"

/* Appends `text` as one line of UTF-8. Control characters and the ASCII characters in `reserved`
 * become \xNN, and bytes that are not UTF-8 become U+FFFD. */
void escape_line(GString *line, const char *text, const char *reserved);

/* escape_line(), with nothing reserved, to a writer. */
void text_escaped(struct text_writer *out, const char *text);

#endif
