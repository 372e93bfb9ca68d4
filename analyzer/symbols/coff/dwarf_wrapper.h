/* libdw reads only ELF, so the DWARF of another format is copied into a minimal ELF file. */
#ifndef ANALYZER_SYMBOLS_DWARF_WRAPPER_H
#define ANALYZER_SYMBOLS_DWARF_WRAPPER_H

#include <glib.h>
#include <stdint.h>

struct dwarf_section {
    const char *name;
    const uint8_t *bytes;
    size_t size;
};

/* Returns a little-endian ELF file with a copy of each section. */
GBytes *dwarf_wrap(const struct dwarf_section *sections, size_t count, uint16_t machine);

#endif
