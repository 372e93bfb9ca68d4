/* Functions with frames of many shapes. Each has one possible caller, which is given beside it. */
#ifndef TEST_PROGRAMS_UNWIND_FRAMES_H
#define TEST_PROGRAMS_UNWIND_FRAMES_H

int top(int n);                   /* main */
int with_array(int n);            /* top */
int exits_early(int n);           /* with_array */
int saves_registers(int n);       /* exits_early */
int switches(int n);              /* saves_registers */
int jumps_on(int n);              /* switches */
int jumps_through_pointer(int n); /* switches, by a tail call */
int with_vectors(int n);          /* switches, by two tail calls */
int leaf_with_frame(int n);       /* with_vectors */
int leaf(int n);                  /* top, jumps_on or jumps_through_pointer */

#endif
