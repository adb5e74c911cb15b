/* The C library, on files in the working folder and on standard input. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <regex.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static jmp_buf out_of_sort;
static sigjmp_buf out_of_handler;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int give_up(const void *a, const void *b)
{
    longjmp(out_of_sort, 3 + (a == b));
}

static void on_signal(int number)
{
    siglongjmp(out_of_handler, number);
}

static void say_goodbye(void)
{
    printf("goodbye");
}

static void files(void)
{
    struct stat status;
    char word[10], *line = NULL;
    size_t room = 0;
    double number;
    mkdir("folder", 0700);
    FILE *file = fopen("folder/old", "w+");
    for (int i = 0; i < 1000; i++)
        fprintf(file, "line %d.5\n", i);
    fseek(file, 9, SEEK_SET);
    printf("%d", fscanf(file, "%9s %lf ", word, &number));
    printf(" %s %g %zd", word, number, getline(&line, &room, file));
    printf(" %ld\n", ftell(file));
    printf("%d", fcntl(fileno(file), F_GETFL) & O_ACCMODE);
    printf(" %d", fclose(file) | rename("folder/old", "folder/new") | stat("folder/new", &status));
    printf(" %ld %d", (long)status.st_size, S_ISREG(status.st_mode));
    DIR *folder = opendir("folder");
    for (struct dirent *entry; (entry = readdir(folder));)
        if (*entry->d_name != '.')
            printf(" %s", entry->d_name);
    printf(" %d", closedir(folder) | unlink("folder/new") | rmdir("folder"));
    printf(" %d", !fopen("folder/new", "r") && errno == ENOENT);
    printf(" %d\n", close(99) == -1 && errno == EBADF);
    free(line);
}

static void jumps(void)
{
    const char *words[] = {"pear", "apple", "quince", "fig", "date", "lime", "cherry"};
    qsort(words, sizeof words / sizeof *words, sizeof *words, by_text);
    printf("%s %s %s\n", words[0], words[3], words[6]);
    for (volatile int round = 0; round < 3000; round++)
        if (setjmp(out_of_sort) == 0)
            qsort(words, 2, sizeof *words, give_up);
    signal(SIGUSR1, on_signal);
    signal(SIGALRM, on_signal);
    for (volatile int round = 0; round < 3; round++) {
        int number = sigsetjmp(out_of_handler, 1);
        if (number)
            printf("signal %d\n", number);
        else if (round < 2)
            raise(SIGUSR1);
        else
            for (ualarm(1000, 0);;)
                continue;
    }
}

int main(int count, char **arguments)
{
    char text[80];
    regex_t pattern;
    regmatch_t match[2];
    void *aligned;
    atexit(say_goodbye);
    for (int option; (option = getopt(count, arguments, "ab:")) != -1;)
        printf("-%c %s\n", option, option == 'b' ? optarg : "");
    while (fgets(text, sizeof text, stdin))
        printf("read %s", text);
    files();
    jumps();
    strftime(text, sizeof text, "%F %T %a", gmtime(&(time_t){1234567890}));
    printf("%s %d %.3e %#lx\n", text, time(NULL) > 1234567890, strtod("-12.5e30", NULL),
           strtoul("0777", NULL, 0));
    printf("%d\n", localtime(&(time_t){1234567890})->tm_year);
    regcomp(&pattern, "b+(c|d)*", REG_EXTENDED);
    printf("%d", regexec(&pattern, "abbcdce", 2, match, 0));
    printf(" %d %d\n", (int)match[0].rm_so, (int)match[1].rm_eo);
    printf("%d", posix_memalign(&aligned, 4096, 10) | pthread_mutex_lock(&mutex));
    printf(" %d %d\n", (int)((size_t)aligned % 4096), pthread_mutex_trylock(&mutex) == EBUSY);
    setenv("NAME", "value", 1);
    puts(getenv("NAME"));
}
