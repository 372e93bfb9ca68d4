/* Makes the mangled names of C++, Rust, D and gfortran readable. */
#ifndef ANALYZER_SYMBOLS_DEMANGLE_H
#define ANALYZER_SYMBOLS_DEMANGLE_H

/* Returns a new string, or NULL if `name` is not mangled. `style` is the name of a libiberty style,
 * or NULL to choose by the look of the name. A suffix such as "@plt" is kept. Ada's names look like
 * those of C, so they need the style "gnat"; image_demangle() knows when to use it. */
char *demangle_name(const char *name, const char *style);

#endif
