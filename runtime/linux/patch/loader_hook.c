#include "runtime/linux/patch/loader_hook.h"

#include "runtime/linux/os/loader.h"
#include "runtime/linux/patch/code.h"

#include <string.h>

struct jump {
    uintptr_t at, to;
};

#ifdef __x86_64__
enum { JUMP_SIZE = 5 };

/* The function is a return, perhaps after ENDBR64, and padding then aligns the next function. */
static uintptr_t find_return(uintptr_t function)
{
    enum { RETURN = 0xc3, ALIGNMENT = 16 };
    static const uint8_t landing[] = {0xf3, 0x0f, 0x1e, 0xfa}, padding[] = {0x66, 0x0f, 0x90, 0xcc};
    const uint8_t *code = (const uint8_t *)function;
    code += memcmp(code, landing, sizeof landing) == 0 ? sizeof landing : 0;
    bool is_padded = function % ALIGNMENT == 0 && memchr(padding, code[1], sizeof padding);
    return code[0] == RETURN && is_padded ? (uintptr_t)code : 0;
}

static void write_jump(const void *context)
{
    enum { JUMP = 0xe9 };
    const struct jump *jump = context;
    *(uint8_t *)jump->at = JUMP;
    arcprof_code_store_branch(jump->at + 1, 0, jump->to - (jump->at + JUMP_SIZE));
}
#else
enum { JUMP_SIZE = 4 };

static uintptr_t find_return(uintptr_t function)
{
    const uint32_t landing = 0xd503245f, ret = 0xd65f03c0;
    const uint32_t *code = (const uint32_t *)function;
    code += *code == landing;
    return *code == ret ? (uintptr_t)code : 0;
}

static void write_jump(const void *context)
{
    const uint32_t branch = 0x14000000;
    const struct jump *jump = context;
    arcprof_code_store_branch(jump->at, branch, jump->to - jump->at);
}
#endif

uintptr_t arcprof_loader_hook_address(void)
{
    const struct r_debug *debug = arcprof_loader_debug();
    return debug ? debug->r_brk : 0;
}

void arcprof_loader_hook_install(void (*listener)(void))
{
    uintptr_t function = arcprof_loader_hook_address();
    struct jump jump = {function ? find_return(function) : 0, (uintptr_t)listener};
    uintptr_t distance = jump.at > jump.to ? jump.at - jump.to : jump.to - jump.at;
    if (jump.at && distance + JUMP_SIZE < ARCPROF_BRANCH_REACH)
        arcprof_code_edit(jump.at, jump.at + JUMP_SIZE, false, write_jump, &jump);
}

enum arcprof_loader_event arcprof_loader_hook_event(void)
{
    int state = (int)arcprof_loader_debug()->r_state;
    return state == RT_CONSISTENT ? ARCPROF_LOADER_IS_CONSISTENT
           : state == RT_DELETE   ? ARCPROF_LOADER_WILL_UNLOAD
                                  : ARCPROF_LOADER_WILL_LOAD;
}

/* glibc raises the version of its list when it adds a second. */
bool arcprof_loader_hook_has_namespaces(void)
{
    return arcprof_loader_debug()->r_version > 1;
}
