/* Real code: the duktape JavaScript engine, on newlib. */
#include "board.h"

#include <duktape.h>

static const char script[] =
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "var sum = 0;"
    "for (var round = 0; round < 6; round++) {"
    "  var rows = [];"
    "  for (var i = 0; i < 120; i++)"
    "    rows.push({id: i, name: 'row ' + (i * 7919 + round) % 1009, tags: [i % 3, i % 5]});"
    "  rows.sort(function (a, b) { return a.name < b.name ? -1 : a.name > b.name ? 1 : 0; });"
    "  var text = JSON.stringify(rows);"
    "  sum += JSON.parse(text).length + text.replace(/row (\\d+)/g, '$1').length + fib(17);"
    "}"
    "sum";

void *_sbrk(ptrdiff_t increment);
void *_sbrk(ptrdiff_t increment)
{
    static _Alignas(8) char heap[1 << 20];
    static ptrdiff_t used;
    used += increment;
    return heap + used - increment;
}

int main(void)
{
#ifdef STACKS
    static _Alignas(8) char buffer[256 << 10];
    arcprof_init_stacks_split(buffer, sizeof buffer, sizeof buffer / 8 * 7, 500, board_transport());
    arcprof_watch_stack(board_buffer, board_stack_top);
    board_start_timer(2000);
#else
    board_start_profile(10000);
    board_dither = arcprof_dither; /* A fixed period would keep step with the script's loops. */
    board_start_timer(100);
#endif
    duk_context *context = duk_create_heap_default();
    duk_eval_string(context, script);
    board_print("sum", duk_get_uint(context, -1));
    duk_destroy_heap(context);
    return board_dump();
}
