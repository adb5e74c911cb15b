#!/bin/bash
# "unlisted" confines a library that no declaration claims, and gives it only the harmless classes.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

cat >plugin.cc <<'END'
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <unistd.h>
extern "C" void act(const char *route, int *place)
{
    if (!strcmp(route, "write"))
        *place = 1;
    if (!strcmp(route, "open"))
        open("/dev/null", O_RDONLY);
    time_t now = time(nullptr);
    localtime(&now);
    sysconf(_SC_NPROCESSORS_ONLN);
    pthread_setname_np(pthread_self(), "plugin");
    std::map<int, std::string> names;
    std::thread([&] { names[1] = "one"; }).join();
    try {
        std::ostringstream text;
        text << names.at(1) << std::pow(2.0, strlen(route));
        fprintf(stderr, "%.0s", text.str().c_str());
        names.at(2);
    } catch (const std::out_of_range &) {
        std::cout << "reached" << std::endl;
    }
}
END
cat >main.c <<'END'
#include <dlfcn.h>
static int secret;
int main(int count, char **words)
{
    void (*act)(const char *, int *) = dlsym(dlopen("./plugin.so", RTLD_NOW), "act");
    act(words[1], &secret);
}
END
g++ -shared -fPIC -o plugin.so plugin.cc
gcc -o main main.c

echo '{"unlisted": "confined"}' >policy.json
allowed harmless
stopped 'writing the data of main from plugin.so' write
stopped 'executing open(64)? from plugin.so' open

# Rules add to that, by either of its names.
echo '{"unlisted": "confined", "acls": [{"subject": "plugin.so", "permissions": "x", "symbols": ["@files"]}]}' >policy.json
stopped 'the system call openat from plugin.so' open
amend '.syscalls = [{subject: "[unlisted]", allow: ["@files"]}]'
allowed open

# Any declaration is a claim.
echo '{"unlisted": "confined", "compartments": {"plugin.so": {}}}' >policy.json
allowed write

# A learned policy covers the libraries that its run did not load, even if that loaded none.
rm policy.json
echo 'int main(void) {}' | gcc -o other -x c -
cloison learn -o policy.json ./other
check_json policy.json '.unlisted == "confined" and (tostring | contains("[unlisted]") | not)'
stopped 'writing the data of main from plugin.so' write

# Only some input may start the child that loads a library.
rm policy.json
gcc -shared -o libchild.so -x c /dev/null
echo 'int main(void) {}' | gcc -o child -x c - -Wl,--no-as-needed,-rpath,"$PWD" -L. -lchild
cloison learn -o policy.json sh -c './child; :'
check_json policy.json '.compartments["libchild.so"].confined'
cloison run --policy policy.json sh -c : 2>messages
[[ ! -s messages ]] || fail "$(<messages)"
