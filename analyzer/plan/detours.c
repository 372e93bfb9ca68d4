#include "analyzer/plan/detours.h"

#include "analyzer/base/address_order.h"

enum { NEAR_REACH = 127, MOST_INSTRUCTIONS_BEFORE = 4 };

struct chooser {
    struct detours *detours;
    const struct code_map *map;
    const struct sites *sites;
    const struct encoder *encoder;
};

static bool is_moved(const struct detours *detours, uint32_t offset)
{
    uint32_t bit = offset - detours->map->module->code.range.start;
    return detours->is_moved[bit / 8] >> bit % 8 & 1;
}

/* What a detour is asked to replace. A moved call costs the processor its prediction of returns, so
 * it is the last resort. */
struct request {
    uint32_t function, start;
    uint32_t last; /* the offset of an instruction that must be among those moved */
    uint32_t size; /* of the jump */
    bool may_move_call;
};

static bool can_move(const struct chooser *chooser, const struct request *request,
                     const struct instruction *next)
{
    if (next->is_unmovable || next->kind == INSTRUCTION_LANDING ||
        is_moved(chooser->detours, next->offset) ||
        (instruction_is_call(next) && !request->may_move_call))
        return false;
    for (uint32_t at = MAX(next->offset, request->start + 1); at < next->offset + next->length;
         at++)
        if (code_is(chooser->map, at, BYTE_IS_TARGET))
            return false;
    return true;
}

static bool is_dead(const struct code_map *map, uint32_t start, uint32_t end)
{
    while (start < end && code_is(map, start, BYTE_IS_DEAD))
        start++;
    return start >= end;
}

/* Returns the end of the instructions that would move, or 0 if they cannot. The jump may also cover
 * padding after them. */
static uint32_t find_end(const struct chooser *chooser, const struct request *request)
{
    const struct code_map *map = chooser->map;
    uint32_t at = request->start, jump_end = at + request->size;
    uint32_t limit = code_function(map, request->function)->range.end;
    struct instruction next = {.kind = INSTRUCTION_PLAIN};
    while ((at <= request->last || at < jump_end) && !instruction_ends_flow(&next)) {
        if (at >= limit || instruction_is_call(&next) ||
            !map->decoder->decode(map->module, at, limit, &next) ||
            !can_move(chooser, request, &next))
            return 0;
        at += next.length;
    }
    return at > request->last && is_dead(map, at, jump_end) ? at : 0;
}

/* Returns the offset of padding that a near jump at `start` reaches, or 0. */
static uint32_t find_island(const struct chooser *chooser, uint32_t start)
{
    uint32_t from = start + chooser->encoder->near_jump_size, size = chooser->encoder->jump_size;
    for (uint32_t at = from + NEAR_REACH; at > 0 && at + NEAR_REACH >= from; at--)
        if ((at >= from || at + size <= start) && is_dead(chooser->map, at, at + size))
            return at;
    return 0;
}

static void take_padding(const struct code_map *map, uint32_t start, uint32_t size)
{
    for (uint32_t at = start; at < start + size; at++)
        *code_marks(map, at) &= (uint8_t)~BYTE_IS_DEAD;
}

static void set_moved(struct detours *detours, const struct detour *detour, bool is_now_moved)
{
    for (uint32_t at = (uint32_t)detour->start; at < detour->end; at++) {
        uint32_t bit = at - detours->map->module->code.range.start;
        uint8_t *byte = &detours->is_moved[bit / 8], mask = (uint8_t)(1U << bit % 8);
        *byte = is_now_moved ? *byte | mask : *byte & (uint8_t)~mask;
    }
}

static void add_detour(struct chooser *chooser, const struct detour *detour)
{
    struct detours *detours = chooser->detours;
    set_moved(detours, detour, true);
    if (detour->start == code_function(chooser->map, detour->function)->patch_point)
        detours->functions[detour->function].detour = detours->all->len;
    g_array_append_vals(detours->all, detour, 1);
}

/* Code that is optimized for size has no padding. This moves enough of a function's first
 * instructions to leave room for an island after the jump. Elsewhere in a function, an exception
 * could land among them. Returns the island, or 0. */
static uint32_t make_island_in(struct chooser *chooser, uint32_t index)
{
    struct detours *detours = chooser->detours;
    const struct code_function *function = code_function(chooser->map, index);
    uint32_t start = function->patch_point, size = chooser->encoder->jump_size;
    uint32_t number = detours->functions[index].detour;
    struct detour *old =
        number == NO_DETOUR ? NULL : &g_array_index(detours->all, struct detour, number);
    if (!function->is_callable || function->is_opaque ||
        (old && (old->island || old->holds_island)))
        return 0;
    if (old)
        set_moved(detours, old, false);
    struct detour host = {
        start, find_end(chooser, &(struct request){index, start, start, 2 * size, false}),
        .function = index, .holds_island = true};
    bool has_room = host.end >= start + 2 * size;
    if (old && has_room)
        *old = host;
    if (old)
        set_moved(detours, old, true);
    else if (has_room)
        add_detour(chooser, &host);
    return has_room ? start + size : 0;
}

static uint32_t make_island(struct chooser *chooser, const struct request *request)
{
    const struct code_map *map = chooser->map;
    uint32_t from = request->start + request->size, size = chooser->encoder->jump_size, island = 0;
    uint32_t index = request->function;
    while (index > 0 && code_function(map, index - 1)->patch_point + size + NEAR_REACH >= from)
        index--;
    for (; !island && index < map->functions->len &&
           code_function(map, index)->patch_point + size <= from + NEAR_REACH;
         index++)
        island = index == request->function ? 0 : make_island_in(chooser, index);
    return island;
}

static bool try_detour(struct chooser *chooser, struct request request)
{
    struct detour detour = {request.start, request.size ? find_end(chooser, &request) : 0,
                            .function = request.function};
    if (!detour.end)
        return false;
    if (request.size < chooser->encoder->jump_size) {
        detour.island = find_island(chooser, request.start);
        if (!detour.island && !(detour.island = make_island(chooser, &request)))
            return false;
        take_padding(chooser->map, detour.island, chooser->encoder->jump_size);
    }
    take_padding(chooser->map, request.start, request.size);
    add_detour(chooser, &detour);
    return true;
}

static void try_entry(struct chooser *chooser, uint32_t index)
{
    const struct code_function *function = code_function(chooser->map, index);
    struct function_plan *plan = &chooser->detours->functions[index];
    uint32_t start = function->patch_point, size = chooser->encoder->jump_size;
    plan->counts_entry =
        function->is_callable && !function->is_opaque && !function->forbids_entry_stub &&
        (plan->detour != NO_DETOUR ||
         try_detour(chooser, (struct request){index, start, start, size, false}) ||
         try_detour(chooser, (struct request){index, start, start, chooser->encoder->near_jump_size,
                                              false}) ||
         try_detour(chooser, (struct request){index, start, start, size, true}));
    plan->is_exact &= plan->counts_entry;
}

static bool try_site(struct chooser *chooser, const struct site *site)
{
    const struct code_function *function = code_function(chooser->map, site->function);
    uint32_t offset = site->instruction.offset;
    struct request request = {site->function, offset, offset, chooser->encoder->jump_size, false};
    for (int before = 0; before <= MOST_INSTRUCTIONS_BEFORE; before++) {
        if (try_detour(chooser, request))
            return true;
        if (request.start <= function->patch_point)
            break;
        do
            request.start--;
        while (!code_is(chooser->map, request.start, BYTE_STARTS_INSTRUCTION));
    }
    return try_detour(chooser, (struct request){site->function, offset, offset,
                                                chooser->encoder->near_jump_size, false});
}

static bool can_redirect(const struct code_map *map, const struct site *site)
{
    return site->instruction.is_far && site->kind != SITE_INDIRECT_TAIL &&
           site->kind != SITE_HIDDEN && !code_function(map, site->function)->is_opaque;
}

/* Whether a stub will get control at the site. */
static bool reach_site(struct chooser *chooser, const struct site *site)
{
    if (site->kind == SITE_HIDDEN || code_function(chooser->map, site->function)->is_opaque)
        return false;
    return can_redirect(chooser->map, site) ||
           is_moved(chooser->detours, site->instruction.offset) || try_site(chooser, site);
}

/* The entry of the callee counts the calls of a site that no stub reaches. It takes a tail call for
 * one from further up. */
static void plan_call(struct chooser *chooser, const struct site *site)
{
    if (reach_site(chooser, site))
        return;
    struct function_plan *plans = chooser->detours->functions;
    bool is_tail_call = !instruction_is_call(&site->instruction);
    plans[code_function(chooser->map, site->function)->owner].hides_tail_calls |= is_tail_call;
    if (site->kind == SITE_DIRECT && site->callee != NO_FUNCTION) {
        try_entry(chooser, site->callee);
        plans[site->callee].is_exact &= !is_tail_call;
    }
}

static void plan_loop(struct chooser *chooser, const struct site *site)
{
    const struct code_function *function = code_function(chooser->map, site->callee);
    struct function_plan *plan = &chooser->detours->functions[site->callee];
    uint32_t target = site->instruction.target;
    bool has_stub = target == function->range.start || target == function->patch_point;
    if (plan->counts_entry && !(has_stub && reach_site(chooser, site)))
        plan->counts_entry = plan->is_exact = false;
}

/* A function that nothing seems to lead to is either dead or reached in a way that we cannot see.
 */
static bool needs_entry(const struct code_function *function)
{
    return function->has_unseen_callers ||
           (!function->is_called && function->jumper == NO_FUNCTION);
}

/* The loader calls some functions before any plan is applied, and so do those that they call. */
static void doubt_early_functions(const struct chooser *chooser)
{
    const struct code_map *map = chooser->map;
    const GArray *early = map->module->early_functions;
    g_autofree bool *is_early = g_new0(bool, map->functions->len);
    for (guint i = 0; i < early->len; i++) {
        uint32_t index = code_function_starting_at(map, g_array_index(early, uint32_t, i));
        if (index != NO_FUNCTION)
            is_early[index] = true;
    }
    enum { DEEPEST_CALL = 16 };
    bool has_grown = early->len > 0;
    for (int depth = 0; has_grown && depth < DEEPEST_CALL; depth++) {
        has_grown = false;
        for (guint i = 0; i < chooser->sites->all->len; i++) {
            const struct site *site = site_at(chooser->sites, i);
            if (site->kind == SITE_DIRECT && site->callee != NO_FUNCTION &&
                is_early[site->function] && !is_early[site->callee])
                is_early[site->callee] = has_grown = true;
        }
    }
    for (guint i = 0; i < map->functions->len; i++)
        chooser->detours->functions[i].is_exact &= !is_early[i];
}

static void sort_detours(struct detours *detours)
{
    address_sort(detours->all);
    for (guint i = 0; i < detours->all->len; i++) {
        const struct detour *detour = &g_array_index(detours->all, struct detour, i);
        if (detour->start == code_function(detours->map, detour->function)->patch_point)
            detours->functions[detour->function].detour = i;
    }
}

void detours_choose(struct detours *detours, const struct code_map *map, const struct sites *sites,
                    const struct encoder *encoder)
{
    struct plan_range code = map->module->code.range;
    *detours = (struct detours){map, g_array_new(false, false, sizeof(struct detour)),
                                g_new(struct function_plan, map->functions->len),
                                g_malloc0((code.end - code.start) / 8 + 1)};
    struct chooser chooser = {detours, map, sites, encoder};
    for (guint i = 0; i < map->functions->len; i++) {
        const struct code_function *function = code_function(map, i);
        detours->functions[i] = (struct function_plan){
            NO_DETOUR, .is_exact = function->is_callable,
            .hides_tail_calls = function->is_opaque || function->runs_into_next};
    }
    for (guint i = 0; i < map->functions->len; i++)
        if (needs_entry(code_function(map, i)))
            try_entry(&chooser, i);
    for (guint i = 0; i < sites->all->len; i++)
        if (site_at(sites, i)->kind != SITE_LOOP)
            plan_call(&chooser, site_at(sites, i));
    for (guint i = 0; i < sites->all->len; i++)
        if (site_at(sites, i)->kind == SITE_LOOP)
            plan_loop(&chooser, site_at(sites, i));
    doubt_early_functions(&chooser);
    sort_detours(detours);
}

void detours_clear(struct detours *detours)
{
    g_array_unref(detours->all);
    g_free(detours->functions);
    g_free(detours->is_moved);
}

bool detours_redirect(const struct detours *detours, const struct site *site)
{
    return can_redirect(detours->map, site) && !is_moved(detours, site->instruction.offset) &&
           (site->kind != SITE_LOOP || detours->functions[site->callee].counts_entry);
}
