/* Joins the runtime's objects into one, with marks around its code: a sample between them is the
 * profiler's own time. */
SECTIONS
{
    .text 0 : {
        HIDDEN(arcprof_text_start = .);
        *(.text .text.*)
        HIDDEN(arcprof_text_end = .);
    }
}
