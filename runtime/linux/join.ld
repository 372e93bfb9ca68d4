/* Joins the runtime's objects into one, with marks around its code: a sample between them is the
 * profiler's own time. Code that does the program's work in the C library's place stays outside. */
SECTIONS
{
    .text.arcprof_for_program 0 : { *(.text.arcprof_for_program) }
    .text 0 : {
        HIDDEN(arcprof_text_start = .);
        *(.text .text.*)
        HIDDEN(arcprof_text_end = .);
    }
}
