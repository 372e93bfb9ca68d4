#ifndef TEST_PROGRAMS_FIRMWARE_PREEMPTION_H
#define TEST_PROGRAMS_FIRMWARE_PREEMPTION_H

/* Two tasks and two nested handlers make the same calls, and print how many they made. */
void run_preempted_tasks(void);

#endif
