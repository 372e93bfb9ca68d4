/* Each file that includes this gets a static function of its own, under one name. */
#ifndef COUNTED_H
#define COUNTED_H

static inline int halve(int value)
{
    return value / 2;
}

int other(int value);

#endif
