/* The HTML page, on either side of its JSON data, as strings. embed.cmake makes them. */
#ifndef ANALYZER_REPORT_PAGE_PAGE_H
#define ANALYZER_REPORT_PAGE_PAGE_H

extern const unsigned char page_before_data[], page_after_data[];

#endif
