/* Loads builds of plugin.c in several ways, and has each make 100 calls of its worker. */
#include "scenario.h"

#include <dlfcn.h>
#include <fcntl.h>

static void *use(void *plugin)
{
    if (!plugin)
        fprintf(stderr, "%s\n", dlerror());
    CHECK(plugin && !dlerror());
    ((void (*)(int))dlsym(plugin, "lib_run"))(100);
    return plugin;
}

/* The second is still loaded at exit. */
static void use_both(int flags)
{
    CHECK(dlclose(use(dlopen("./alpha.so", flags))) == 0);
    use(dlopen("./beta.so", flags));
}

static void plainly(void)
{
    use_both(RTLD_NOW);
}

static void lazily(void)
{
    use_both(RTLD_LAZY);
}

static void deep_binding(void)
{
    use_both(RTLD_NOW | RTLD_DEEPBIND);
}

static void deep_lazy_binding(void)
{
    use_both(RTLD_LAZY | RTLD_DEEPBIND);
}

static void namespaces(void)
{
    CHECK(dlclose(use(dlmopen(LM_ID_NEWLM, "./alpha.so", RTLD_NOW))) == 0);
    use(dlmopen(LM_ID_NEWLM, "./beta.so", RTLD_LAZY));
}

/* Neither the first directory nor the present one holds the file. The first holds a decoy. */
static void from_another_directory(void)
{
    CHECK(chdir("elsewhere") == 0);
    void *alpha = dlopen("./alpha.so", RTLD_NOW), *beta = dlopen("./beta.so", RTLD_NOW);
    CHECK(chdir("/") == 0);
    use(alpha);
    use(beta);
}

static void through_descriptors(void)
{
    const char *const names[] = {"alpha.so", "beta.so"};
    for (int i = 0; i < 2; i++) {
        char path[64];
        snprintf(path, sizeof path, "/proc/self/fd/%d", open(names[i], O_RDONLY));
        use(dlopen(path, RTLD_NOW));
    }
}

/* These names can be found only through the program's own RUNPATH and directory. */
static void through_runpath(void)
{
    use(dlopen("alpha.so", RTLD_NOW | RTLD_DEEPBIND));
    use(dlmopen(LM_ID_NEWLM, "beta.so", RTLD_NOW));
    CHECK(dlmopen(LM_ID_NEWLM, "$ORIGIN/elsewhere/alpha.so", RTLD_NOW));
    CHECK(!dlmopen(LM_ID_NEWLM, "./missing.so", RTLD_NOW) && strstr(dlerror(), "missing.so"));
}

/* Works in a static program too, which has only one namespace. */
static void only_loads(void)
{
    CHECK(dlopen("alpha.so", RTLD_NOW) && dlmopen(LM_ID_BASE, "beta.so", RTLD_NOW));
}

SCENARIOS(SCENARIO(only_loads), SCENARIO(plainly), SCENARIO(lazily), SCENARIO(deep_binding),
          SCENARIO(deep_lazy_binding), SCENARIO(namespaces), SCENARIO(from_another_directory),
          SCENARIO(through_descriptors), SCENARIO(through_runpath))
