/* A gmon.out as lines of text, as firmware of format version 1 printed it. Firmware now prints the
 * frames of frame_format.h.
 *
 *     @arcprof KIND NUMBER CHECK PAYLOAD
 *
 * KIND is a letter; the other fields are hex. A line belongs to one of two channels: that of the
 * arcs drained so far, or that of a dump. NUMBER counts a channel's lines, and 0 starts the channel
 * afresh. CHECK is the CRC-32 (zlib's) of the kind and payload bytes of all the channel's lines up
 * to this one, so lines of different runs never pass for one.
 *
 * The payloads of a dump join into a gmon.out. Every dump of a run recalls the same drained arcs,
 * and those added since, so each is the whole profile up to its time. */
#ifndef GMON_CONSOLE_FORMAT_H
#define GMON_CONSOLE_FORMAT_H

#define GMON_CONSOLE_MARKER "@arcprof "
#define GMON_CONSOLE_NUMBER_DIGITS 6
#define GMON_CONSOLE_CHECK_DIGITS 8
#define GMON_CONSOLE_MAX_PAYLOAD 26 /* a line fits 80 columns */
#define GMON_CONSOLE_RECALL_SIZE 8

enum gmon_console_kind {
    GMON_CONSOLE_DRAINED = 'a', /* the only kind of its channel: arc records */
    GMON_CONSOLE_DATA = 'd',
    /* Stands for all the drained bytes. The payload is the number of their lines, then the last
     * one's CHECK: 4 bytes each, most significant first. */
    GMON_CONSOLE_RECALL = 'r',
    GMON_CONSOLE_END = 'e', /* data, and the last line of a dump */
};

#endif
