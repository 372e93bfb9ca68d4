/* Tells the firmware runtime about FreeRTOS's tasks and its tick. Include it at the end of
 * FreeRTOSConfig.h; the kernel needs no edit.
 *
 * It defines two of the kernel's trace macros. If your configuration has those already, define
 * ARCPROF_FREERTOS_OWN_TRACE first, and use ARCPROF_FREERTOS_SWITCHED_IN() and arcprof_task_tick()
 * in them. */
#ifndef ARCPROF_FREERTOS_H
#define ARCPROF_FREERTOS_H

#if defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1
#error "arcprof follows the tasks of one core only"
#endif

/* The kernel then keeps the top of each stack, and can say which task is the idle one. */
#undef configRECORD_STACK_HIGH_ADDRESS
#define configRECORD_STACK_HIGH_ADDRESS 1
#undef INCLUDE_xTaskGetIdleTaskHandle
#define INCLUDE_xTaskGetIdleTaskHandle 1

/* Some ports include FreeRTOSConfig.h from assembly. */
#ifndef __ASSEMBLER__
#include "arcprof/tasks.h"
#endif

/* The kernel expands this in tasks.c, where a task's fields can be seen. pxEndOfStack is the
 * stack's highest word. */
#define ARCPROF_FREERTOS_SWITCHED_IN()                                                             \
    arcprof_task_switch(pxCurrentTCB == xTaskGetIdleTaskHandle() ? ARCPROF_IDLE                    \
                                                                 : pxCurrentTCB->pcTaskName,       \
                        pxCurrentTCB->pxStack, pxCurrentTCB->pxEndOfStack + 1)

#ifndef ARCPROF_FREERTOS_OWN_TRACE
#if defined(traceTASK_SWITCHED_IN) || defined(traceTASK_INCREMENT_TICK)
#error "these trace macros are taken; see ARCPROF_FREERTOS_OWN_TRACE in arcprof/freertos.h"
#endif
#define traceTASK_SWITCHED_IN() ARCPROF_FREERTOS_SWITCHED_IN()
#define traceTASK_INCREMENT_TICK(count) arcprof_task_tick()
#endif

#endif
