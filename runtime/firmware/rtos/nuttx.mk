# Builds the runtime into arcprof.o with the flags of a configured NuttX tree, from the top of it:
#
#     make context
#     make -f PATH/runtime/firmware/rtos/nuttx.mk
#     make EXTRA_OBJS=$PWD/arcprof.o
#
# The linker takes an object before any library, so NuttX's own profiler is left out.
arcprof := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../../..)
TOPDIR ?= $(CURDIR)
include $(TOPDIR)/Make.defs

sources := $(wildcard $(addprefix $(arcprof)/, \
    runtime/core/*.c runtime/firmware/*.c runtime/firmware/stacks/*.c \
    runtime/firmware/transports/*.c runtime/firmware/rtos/nuttx.c gmon/format/writer.c \
    runtime/firmware/ports/*.[cS] runtime/arch/cortex_m.S))

.DEFAULT_GOAL := arcprof.o
.PHONY: arcprof.o
arcprof.o:
	$(CC) $(filter-out -pg -flto% -finstrument-functions,$(CFLAGS)) -Os -fno-lto $(ARCPROF_FLAGS) \
	    -I$(arcprof) -I$(arcprof)/include -nostdlib -r -o $@ $(sources)
