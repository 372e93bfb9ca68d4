/* Three kinds of address must follow a call instruction in the right executable: a callee, which is
 * where the hook returns to; a caller; and each outer frame of a stack. In another executable only
 * about one address in twenty does. Each kind has some exceptions even in the right one, so the
 * share that fits decides. */
#include "analyzer/symbols/program/fit_calls.h"

#include "analyzer/base/address_order.h"
#include "analyzer/symbols/code/instructions.h"
#include "analyzer/symbols/image/image_private.h"

enum {
    MAX_EXAMINED = 96,
    CALL_SLACK = 5,        /* a tool may record the call instruction, not the address after it */
    MAX_HOOK_OFFSET = 128, /* nearly every function calls the hook within so many bytes */
    LEAST_ROUNDING = 16,   /* glibc rounds a caller's address down to a multiple of this */
    SMALL_OFFSET = 16,     /* a tool may mark a function by an address this near to its start */
    MAX_ROUNDING = 256,
    LEAST_TO_JUDGE = 3, /* addresses, for a test that has exceptions */
    LEAST_TO_JUDGE_UNDECODED = 8,
};

struct tally {
    unsigned fitting, misfitting;
};

struct inspection {
    const struct image *image;
    const struct gmon_profile *profile;
    uint32_t module;
    enum arc_writer writer;
    GPtrArray *arcs;      /* the examined struct gmon_arc, whose callees are in the module */
    GHashTable *profiled; /* the struct symbol of each of those callees */
};

static void count(struct tally *tally, bool fits)
{
    tally->fitting += fits;
    tally->misfitting += !fits;
}

/* True if more than one in `parts` does not fit, and at least `least` do not. */
static bool fails(struct tally tally, unsigned parts, unsigned least)
{
    return tally.misfitting >= least && tally.misfitting * parts > tally.fitting + tally.misfitting;
}

static guint stride_for(const GArray *items)
{
    return items->len / MAX_EXAMINED + 1;
}

/* Returns `address` without the bit that marks Thumb code. */
static uint64_t plain(const struct image *image, uint64_t address)
{
    return image->machine == EM_ARM ? address & ~UINT64_C(1) : address;
}

static const struct symbol *function_at(const struct image *image, uint64_t address)
{
    return symbol_table_unmerged_at(&image->internal->table, address);
}

static bool is_function_start(const struct image *image, uint64_t address)
{
    const struct symbol *function = function_at(image, address);
    return function && function->address == address;
}

static bool is_deep_in_function(const struct image *image, uint64_t address)
{
    const struct symbol *function = function_at(image, address - 1);
    return function && address - function->address >= SMALL_OFFSET;
}

/* False where the file has no code or only zeros, as a made-up or emptied executable has. */
static bool has_instructions_before(const struct image *image, uint64_t address)
{
    const struct code_range *code = image_code_at(image, address - 1);
    uint64_t size = code && code->bytes ? MIN(address - code->start, 16) : 0;
    for (uint64_t i = 1; i <= size; i++)
        if (code->bytes[address - code->start - i])
            return true;
    return false;
}

/* Symbols do not always tell ARM code from Thumb code, so both are tried. */
static enum call_kind call_before(const struct image *image, uint64_t address, uint64_t *target)
{
    const struct object *object = &image->internal->object;
    const struct symbol *function = image->machine == EM_ARM ? function_at(image, address) : NULL;
    bool is_thumb = function && function->is_thumb;
    enum call_kind kind = instructions_call_before(object, address, is_thumb, target);
    if (kind != CALL_NONE || image->machine != EM_ARM || is_thumb)
        return kind;
    return instructions_call_before(object, address, true, target);
}

/* The function that a direct call of `target` enters, if the profile has calls into it; or NULL. */
static const struct symbol *profiled_function(const struct inspection *inspection, uint64_t target)
{
    const struct symbol *function = function_at(inspection->image, target);
    bool is_profiled = function && function->address == target &&
                       g_hash_table_contains(inspection->profiled, function);
    return is_profiled ? function : NULL;
}

/* True if a call that may be the hook's returns to `address`, or to at most `slack` bytes later.
 * The hook is never a function that is profiled itself. */
static bool follows_hook(const struct inspection *inspection, uint64_t address, unsigned slack)
{
    for (uint64_t end = address; end - address <= slack; end++) {
        uint64_t target;
        enum call_kind kind = call_before(inspection->image, end, &target);
        if (kind == CALL_INDIRECT ||
            (kind == CALL_DIRECT && !profiled_function(inspection, target)))
            return true;
    }
    return false;
}

static bool is_exact(const struct inspection *inspection, const struct gmon_arc *arc)
{
    return arc->thread != GMON_NONE || inspection->writer == ARCS_BY_C_LIBRARY;
}

static bool is_in_histogram(const struct gmon_profile *profile, uint64_t address)
{
    return profile->histograms->len == 1 && GMON_HISTOGRAM(profile, 0)->low <= address &&
           address < GMON_HISTOGRAM(profile, 0)->high;
}

struct callee_evidence {
    struct tally decoded;   /* follows a call of the hook, or starts a function */
    struct tally undecoded; /* on other machines: is the only callee near a function's start */
    unsigned after_hook;
    unsigned unexplained; /* follows no call, but may start a function that has no symbol */
    /* A tool that uses no hook may record each callee at one offset from its function's start. */
    uint64_t offset;
    bool offsets_differ;
};

static void weigh_callee(const struct inspection *inspection, const struct gmon_arc *arc,
                         GHashTable *entered, struct callee_evidence *evidence)
{
    const struct image *image = inspection->image;
    uint64_t address = plain(image, arc->callee), target;
    const struct symbol *function = function_at(image, address);
    bool is_first = function && g_hash_table_add(entered, (void *)function);
    uint64_t offset = function ? address - function->address : UINT64_MAX;
    evidence->offsets_differ |= is_exact(inspection, arc) || !function ||
                                (g_hash_table_size(entered) > 1 && offset != evidence->offset);
    evidence->offset = offset;
    if (!function && !image_code_at(image, address)) {
        /* Outside the histogram's range it may be in a library. */
        if (inspection->module == GMON_EXECUTABLE && is_in_histogram(inspection->profile, address))
            count(&evidence->decoded, false);
    } else if (offset == 0) {
        count(&evidence->decoded, true);
    } else if (!has_instructions_before(image, address)) {
        return;
    } else if (call_before(image, address, &target) == CALL_UNKNOWN) {
        if (function)
            count(&evidence->undecoded, is_first && offset <= MAX_HOOK_OFFSET);
    } else if (follows_hook(inspection, address, is_exact(inspection, arc) ? 0 : CALL_SLACK)) {
        count(&evidence->decoded, true);
        evidence->after_hook++;
    } else if (function) {
        count(&evidence->decoded, false);
    } else {
        evidence->unexplained++;
    }
}

static struct callee_evidence weigh_callees(const struct inspection *inspection)
{
    struct callee_evidence evidence = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < inspection->arcs->len; i++) {
        struct gmon_arc *arc = inspection->arcs->pdata[i];
        if (g_hash_table_add(seen, &arc->callee))
            weigh_callee(inspection, arc, entered, &evidence);
    }
    /* Code that merely moved gives equal offsets too. So a large offset excuses the callees only if
     * there is no hook that would explain it. */
    if (evidence.decoded.misfitting && !evidence.offsets_differ &&
        (evidence.offset <= SMALL_OFFSET || !image_calls_hook(inspection->image)))
        evidence.decoded = (struct tally){0};
    return evidence;
}

/* How many addresses, from an arc's caller on, may be the true return address. A tool that rounds
 * callers down leaves them all a multiple of its unit apart. */
static unsigned caller_rounding(const struct inspection *inspection)
{
    if (inspection->writer == ARCS_BY_C_LIBRARY)
        return LEAST_ROUNDING;
    const struct gmon_arc *first = inspection->arcs->pdata[0];
    uint64_t distances = MAX_ROUNDING;
    for (guint i = 1; i < inspection->arcs->len; i++)
        distances |= ((const struct gmon_arc *)inspection->arcs->pdata[i])->caller - first->caller;
    return MAX((unsigned)(distances & -distances), LEAST_ROUNDING);
}

/* A call site of the profile whose instruction calls another profiled function than the arc's. */
struct suspect_site {
    uint64_t caller;
    const struct symbol *target;
    bool is_cleared;
};

enum site_kind {
    SITE_PLAUSIBLE,
    SITE_WITHOUT_CALL,
    SITE_CALLS_ANOTHER, /* sets `other` */
};

static enum site_kind examine_site(const struct inspection *inspection, const struct gmon_arc *arc,
                                   unsigned width, const struct symbol **other)
{
    const struct image *image = inspection->image;
    uint64_t start = plain(image, arc->caller), target;
    const struct symbol *callee = function_at(image, plain(image, arc->callee));
    *other = NULL;
    for (uint64_t address = start; address - start < width; address++) {
        enum call_kind kind = call_before(image, address, &target);
        if (kind == CALL_NONE)
            continue;
        const struct symbol *called =
            kind == CALL_DIRECT ? profiled_function(inspection, target) : NULL;
        if (!called || called == callee || (*other && *other != called))
            return SITE_PLAUSIBLE;
        *other = called;
    }
    if (*other)
        return SITE_CALLS_ANOTHER;
    /* A signal handler, a coroutine or a task returns to the start of a function. */
    const struct symbol *last = function_at(image, start + width - 1);
    bool has_start = is_function_start(image, start) || (last && last->address + 1 >= start);
    return has_start || !is_exact(inspection, arc) ? SITE_PLAUSIBLE : SITE_WITHOUT_CALL;
}

/* A suspect site is cleared if its target made a tail call: the profile then also has an arc from
 * that site to the target. Returns how many have no such arc. */
static unsigned count_false_sites(const struct inspection *inspection, GArray *suspects)
{
    address_sort(suspects);
    struct suspect_site *sites = &g_array_index(suspects, struct suspect_site, 0);
    unsigned remaining = suspects->len;
    for (guint i = 0; remaining && i < inspection->profile->arcs->len; i++) {
        const struct gmon_arc *arc = GMON_ARC(inspection->profile, i);
        for (uint32_t n = address_rank(suspects, arc->caller);
             n-- > 0 && sites[n].caller == arc->caller;) {
            bool clears = !sites[n].is_cleared && sites[n].target->address <= arc->callee &&
                          arc->callee < sites[n].target->end;
            sites[n].is_cleared |= clears;
            remaining -= clears;
        }
    }
    return remaining;
}

struct caller_evidence {
    struct tally has_call, has_right_target;
};

static struct caller_evidence weigh_callers(const struct inspection *inspection)
{
    struct caller_evidence evidence = {0};
    unsigned rounding = caller_rounding(inspection);
    g_autoptr(GArray) suspects = g_array_sized_new(false, false, sizeof(struct suspect_site), 1);
    for (guint i = 0; i < inspection->arcs->len; i++) {
        const struct gmon_arc *arc = inspection->arcs->pdata[i];
        if (arc->caller_module != inspection->module ||
            !has_instructions_before(inspection->image, arc->caller))
            continue;
        struct suspect_site site = {.caller = arc->caller};
        enum site_kind kind =
            examine_site(inspection, arc, arc->thread == GMON_NONE ? rounding : 1, &site.target);
        count(&evidence.has_call, kind != SITE_WITHOUT_CALL);
        if (kind == SITE_CALLS_ANOTHER)
            g_array_append_val(suspects, site);
    }
    unsigned false_sites = count_false_sites(inspection, suspects);
    evidence.has_right_target =
        (struct tally){evidence.has_call.fitting - false_sites, false_sites};
    return evidence;
}

/* A frame that a signal interrupted follows no call. The frame inside it is the C library's or the
 * kernel's return code, at the very start of its function, and such pairs are left out. */
static struct tally weigh_frames(const struct inspection *inspection)
{
    const struct gmon_profile *profile = inspection->profile;
    const struct image *image = inspection->image;
    struct tally tally = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < profile->frames->len; i += stride_for(profile->frames)) {
        const struct gmon_frame *inner = GMON_FRAME(profile, i);
        if (inner->parent == GMON_NONE || inner->module != inspection->module)
            continue;
        struct gmon_frame *outer = GMON_FRAME(profile, inner->parent);
        if (outer->module != inspection->module || is_function_start(image, inner->address + 1) ||
            is_function_start(image, inner->address) || !g_hash_table_add(seen, &outer->address))
            continue;
        uint64_t returns_to = plain(image, outer->address + 1), target;
        if (!image_code_at(image, outer->address))
            count(&tally, false);
        else if (has_instructions_before(image, returns_to) &&
                 is_deep_in_function(image, returns_to))
            count(&tally, call_before(image, returns_to, &target) != CALL_NONE);
    }
    return tally;
}

static void pick_arcs(struct inspection *inspection)
{
    const GArray *arcs = inspection->profile->arcs;
    for (guint i = 0; i < arcs->len; i += stride_for(arcs)) {
        struct gmon_arc *arc = GMON_ARC(inspection->profile, i);
        if (arc->callee_module != inspection->module)
            continue;
        g_ptr_array_add(inspection->arcs, arc);
        const struct symbol *callee =
            function_at(inspection->image, plain(inspection->image, arc->callee));
        if (callee)
            g_hash_table_add(inspection->profiled, (void *)callee);
    }
}

enum calls_verdict fit_calls(const struct image *image, const struct gmon_profile *profile,
                             uint32_t module, enum arc_writer writer)
{
    /* The executable that comes with a listing need not hold the code that ran. */
    if (image->internal->source != SYMBOLS_FROM_FILE)
        return CALLS_SAY_NOTHING;
    g_autoptr(GPtrArray) arcs = g_ptr_array_new();
    g_autoptr(GHashTable) profiled = g_hash_table_new(NULL, NULL);
    struct inspection inspection = {image, profile, module, writer, arcs, profiled};
    pick_arcs(&inspection);
    struct callee_evidence callees = weigh_callees(&inspection);
    if (fails(callees.decoded, 4, 1) || fails(callees.undecoded, 2, LEAST_TO_JUDGE_UNDECODED) ||
        fails(weigh_frames(&inspection), 2, 1))
        return CALLS_DISAGREE;
    /* Only a hook knows the callers. `gprof -s`, for one, stores the starts of functions. */
    bool by_hook = callees.after_hook * 2 > callees.decoded.fitting + callees.unexplained;
    struct caller_evidence callers =
        by_hook ? weigh_callers(&inspection) : (struct caller_evidence){0};
    if (fails(callers.has_call, 2, LEAST_TO_JUDGE) || fails(callers.has_right_target, 4, 2))
        return CALLS_DISAGREE;
    if (callees.decoded.misfitting)
        return CALLS_PARTLY_DISAGREE;
    return callees.after_hook > callees.unexplained ? CALLS_AGREE : CALLS_SAY_NOTHING;
}

static bool holds(const struct image *image, uint64_t address)
{
    return image_code_at(image, address) || image_symbol_at(image, address) != GMON_NONE;
}

struct arc_census fit_count_arcs(const struct image *image, const struct gmon_profile *profile)
{
    struct arc_census census = {0};
    for (guint i = 0; i < profile->arcs->len; i += stride_for(profile->arcs)) {
        const struct gmon_arc *arc = GMON_ARC(profile, i);
        if (arc->callee_module != GMON_EXECUTABLE)
            continue;
        census.all++;
        census.outside += !holds(image, arc->callee) && !holds(image, arc->caller);
    }
    return census;
}
