/* Has each module planned and changed as it is loaded, before any of its constructors runs. Call
 * these inside a guard. */
#ifndef RUNTIME_LINUX_PATCH_LOADING_H
#define RUNTIME_LINUX_PATCH_LOADING_H

#include <stdbool.h>

/* Deals with the modules that are loaded now, and arranges to hear of later ones. The process must
 * have only one thread. */
void arcprof_loading_start(void);

/* These serve as the functions of struct arcprof_patcher. */
void arcprof_loading_publish_imports(void);
bool arcprof_loading_give_up_register(void);

#endif
