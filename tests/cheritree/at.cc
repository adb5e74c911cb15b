// Calls a function in the way that its argument names. The Nth call is given a block of N bytes.
#include <vector>

#include "tests/cheritree/reach.h"

extern "C" void one_visit(void *block);
extern "C" void plugin_visit(void *block);

namespace shapes
{
struct Base {
    virtual ~Base() = default;
    std::vector<long> corners;
};

struct Shape : Base {
    void draw(int);
    void draw(double);
};
} // namespace shapes

#if IN_ONE
void one_visit(void *block)
{
    OPAQUE(block);
}

void shapes::Shape::draw(int)
{
    KEEP_FRAME();
}

void shapes::Shape::draw(double)
{
    KEEP_FRAME();
}
#endif

#if IN_PLUGIN
void plugin_visit(void *block)
{
    OPAQUE(block);
}
#endif

#if IN_MAIN
static NOINLINE void never_exported(void *block)
{
    OPAQUE(block);
}

static long visit_often(long times)
{
    for (long size = 1; size <= times; size++)
        CALL_CLEANLY(one_visit, malloc(size));
    return 0;
}

static void (*volatile in_plugin)(void *);

static long await_plugin(long)
{
    while (!in_plugin)
        usleep(1000);
    CALL_CLEANLY(in_plugin, malloc(7));
    return 0;
}

static void in_threads()
{
    pthread_t threads[4];
    for (pthread_t &thread : threads)
        thread = start_thread(visit_often, 200);
    for (pthread_t thread : threads)
        join_thread(thread);
}

static void draw_exactly(void *shape)
{
    static_cast<shapes::Shape *>(shape)->draw(1.0);
}

static volatile sig_atomic_t traps;

static void count_trap(int, siginfo_t *, void *)
{
    traps = traps + 1;
}

int main(int, char **arguments)
{
    const char *mode = arguments[1];
    puts("the start");
    fflush(stdout);
    if (strcmp(mode, "threads") == 0) {
        in_threads();
    } else if (strcmp(mode, "plugin") == 0) {
        pthread_t older = start_thread(await_plugin, 0);
        in_plugin = (void (*)(void *))look_up(open_plugin(), "plugin_visit");
        join_thread(older);
    } else if (strcmp(mode, "fork") == 0) {
        pid_t child = fork();
        if (child == 0)
            _exit((int)visit_often(9));
        CHECK(wait_for(child) == 0);
    } else if (strcmp(mode, "shape") == 0) {
        auto *shape = new shapes::Shape;
        shape->corners.resize(12345);
        shape->draw(1);
        CALL_CLEANLY(draw_exactly, shape);
    } else {
        handle(SIGTRAP, count_trap, 0);
        raise(SIGTRAP);
        visit_often(9);
        CALL_CLEANLY(never_exported, malloc(77));
        raise(SIGTRAP);
        CHECK(traps == 2);
    }
    puts("the end");
    return strcmp(mode, "fail") == 0 ? 3 : 0;
}
#endif
