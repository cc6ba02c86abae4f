/* usage: transposer SCENE
 * Copies columns as NumPy does, checks each on return, and prints who did the work: "blas" if slow_blas.c got
 * every call, and otherwise "team". */
#define _GNU_SOURCE
#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "names.h"

typedef void Copy(Int* n, void* x, Int* incx, void* y, Int* incy);
Copy LAPACK(scopy), LAPACK(dcopy), LAPACK(ccopy), LAPACK(zcopy);

#ifdef WITHOUT_BLAS
static atomic_long blas_calls;
#else
extern atomic_long blas_calls;
#endif
static atomic_long calls;

enum { rows = 1031, stride = 259, columns = 160 };

typedef struct {
  Copy* copy;
  long bytes;
  Int n, incx, incy;
  long columns, step; /* from one column to the next, in elements */
  int overlapping;
} Walk;

static const Walk gather = {LAPACK(dcopy), 8, rows, stride, 1, columns, 1, 0};

static void require(int condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "%s\n", what);
  _exit(1);
}

static long offset(const Walk* w, long i, long inc) { return (inc < 0 ? i + 1 - w->n : i) * inc * w->bytes; }

/* The bytes are arbitrary, so they include signalling NaNs. `model` gets the same copies, one by one. */
static void walk(Walk w) {
  const size_t size = 2 * w.bytes * rows * stride;
  char* const ours = malloc(size);
  char* const model = malloc(size);
  for (size_t i = 0; i < size / 4; ++i) ((uint32_t*)ours)[i] = i * 2654435761U;
  memcpy(model, ours, size);

  long x[columns], y[columns];
  for (long j = 0; j < w.columns; ++j) {
    x[j] = j * w.bytes * (w.incx == 1 ? rows : w.step);
    y[j] = j * w.bytes * (w.incy == 1 ? rows : w.step) + (w.overlapping ? w.bytes * stride : size / 2);
    for (long i = 0; i < w.n; ++i)
      memmove(model + y[j] + offset(&w, i, w.incy), model + x[j] + offset(&w, i, w.incx), w.bytes);
  }
  for (long j = 0; j < w.columns; ++j, ++calls) {
    w.copy(&w.n, ours + x[j], &w.incx, ours + y[j], &w.incy);
    const long last = y[j] + offset(&w, w.n - 1, w.incy);
    require(w.overlapping || w.incy == 0 || memcmp(ours + last, model + last, w.bytes) == 0, "incomplete");
  }
  require(memcmp(ours, model, size) == 0, "wrong");
  free(ours);
  free(model);
}

static void report(void) {
  puts(atomic_exchange(&calls, 0) == atomic_exchange(&blas_calls, 0) ? "blas" : "team");
  fflush(stdout);
}

static void each_precision(void) {
  Copy* const copies[] = {LAPACK(scopy), LAPACK(dcopy), LAPACK(ccopy), LAPACK(zcopy)};
  const long bytes[] = {4, 8, 8, 16};
  for (int i = 0; i < 4; ++i) {
    walk((Walk){copies[i], bytes[i], rows, stride, 1, columns, 1, 0});
    walk((Walk){copies[i], bytes[i], rows, 1, stride, columns, 1, 0});
    report();
  }
}

static void unsuitable(void) {
  Walk walks[] = {gather, gather, gather, gather, gather, gather, gather, gather, gather, gather};
  walks[0].n = 100;
  walks[1].incx = 1;
  walks[2].incx = -stride;
  walks[3].incy = -stride;
  walks[4].incy = 0;
  walks[5].incx = 0, walks[5].incy = stride;
  walks[6].incy = stride, walks[6].overlapping = 1;
  walks[7].columns = 64;
  walks[8].step = 0;
  walks[9].n = 1024, walks[9].step = 9;
  for (size_t i = 0; i < sizeof walks / sizeof *walks; ++i) walk(walks[i]);
  report();
}

static void* repeat(void* times) {
  for (long i = 0; i < (long)times; ++i) walk(gather);
  return NULL;
}

static int count_threads(void) {
  DIR* const tasks = opendir("/proc/self/task");
  int count = 0;
  for (const struct dirent* entry; (entry = readdir(tasks)) != NULL;) count += entry->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static void threads(void) {
  pthread_t others[3];
  for (int i = 0; i < 3; ++i) pthread_create(&others[i], NULL, repeat, (void*)4);
  for (int i = 0; i < 3; ++i) pthread_join(others[i], NULL);
  report();
  for (int waits = 0; count_threads() > 1; ++waits, usleep(10000)) require(waits < 1000, "the team stays");
  repeat((void*)2);
  report();
}

/* Forks, and at last exits, while another thread is copying. */
static void forks(void) {
  pthread_t other;
  pthread_create(&other, NULL, repeat, (void*)1000000);
  for (int i = 0; i < 3; ++i) {
    while (calls % columns < 100) sched_yield();
    if (fork() == 0) {
      calls = blas_calls = 0;
      repeat((void*)2);
      report();
      exit(0);
    }
    int status = 0;
    require(wait(&status) > 0 && status == 0, "the child failed");
  }
}

int main(int argc, char** argv) {
  require(argc == 2, "no scene");
  if (strcmp(argv[1], "precisions") == 0) each_precision();
  if (strcmp(argv[1], "unsuitable") == 0) unsuitable();
  if (strcmp(argv[1], "threads") == 0) threads();
  if (strcmp(argv[1], "forks") == 0) forks();
  if (strcmp(argv[1], "one") == 0) repeat((void*)2), report();
  return 0;
}
