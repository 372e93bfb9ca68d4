/* Exceptions, from a throw and from a fault, pass through counted calls. So does a coroutine.
 * Build it with -std=c++20 -fnon-call-exceptions. */
#include <coroutine>
#include <csignal>
#include <stdexcept>

#include "spin.h"

static volatile int sink;

extern "C" {
KEEP void clean_up()
{
    sink = sink + 1;
}

KEEP void resumed()
{
    sink = sink + 2;
}

KEEP int thrower(int value)
{
    if (value % 2)
        throw std::runtime_error("odd");
    return value;
}

/* Its first instruction faults. */
KEEP int load(const volatile int *place)
{
    return *place * 3 + sink;
}

static void on_fault(int)
{
    throw std::runtime_error("fault");
}
}

struct guard {
    __attribute__((always_inline)) ~guard()
    {
        clean_up();
    }
};

struct generator {
    struct promise_type {
        generator get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        static std::suspend_always initial_suspend()
        {
            return {};
        }
        static std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        static void return_void()
        {
        }
        static void unhandled_exception()
        {
        }
    };
    std::coroutine_handle<promise_type> handle;
};

static generator count_to(int end)
{
    for (int i = 0; i < end; i++) {
        resumed();
        co_await std::suspend_always{};
    }
}

static int (*volatile to_load)(const volatile int *) = load;
static int (*volatile to_thrower)(int) = thrower;

extern "C" KEEP int middle(int value)
{
    guard unwound;
    return value >= 10 ? to_load(nullptr) : value % 4 < 2 ? thrower(value) : to_thrower(value);
}

int main()
{
    struct sigaction action = {};
    action.sa_handler = on_fault;
    action.sa_flags = SA_NODEFER;
    sigaction(SIGSEGV, &action, nullptr);
    int caught = 0;
    for (int i = 0; i < 13; i++) {
        try {
            middle(i);
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
    generator counter = count_to(10);
    while (!counter.handle.done())
        counter.handle.resume();
    counter.handle.destroy();
    return caught != 8;
}
