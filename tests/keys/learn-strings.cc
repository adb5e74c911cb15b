/* ./main NAME: the program keeps the name in an object on its heap, and libone reads it there. */
#include <string>

#include "tests/support/harness.h"

void one_open(const std::string &name);

#if IN_ONE
void one_open(const std::string &name)
{
    CHECK(*static_cast<const volatile char *>(name.data()) == 'n');
    if (const char *target = getenv("TARGET"))
        CHECK(*reinterpret_cast<const volatile char *>(strtoul(target, nullptr, 16)) == 'p');
}
#endif

#if IN_MAIN
/* As in a program that is built as C++20, or with link-time optimization. */
template class std::basic_string<char>;

struct task {
    long number;
    std::string name, password;
};

static NOINLINE void open_file(task *job)
{
    one_open(job->name);
    KEEP_FRAME();
}

static NOINLINE void set_password(task *job)
{
    job->password = std::string(40, 'p').c_str();
    std::string longer(80, 'p');
    job->password = longer;
    char text[32];
    snprintf(text, sizeof text, "%p", static_cast<const void *>(job->password.data()));
    if (getenv("HOSTILE"))
        setenv("TARGET", text, 1);
}

static NOINLINE void run(task *job, const std::string &name)
{
    set_password(job);
    job->name = name;
    open_file(job);
    KEEP_FRAME();
}

// NOLINTNEXTLINE(bugprone-exception-escape): only with no memory left
int main(int, char **arguments)
{
    static task *volatile job = new task;
    run(job, arguments[1]);
    puts("reached");
}
#endif
