/* Tandem's C interface.
 *
 * Routines take LAPACKE's arguments without the layout: matrices are column-major, sizes and pivots are
 * int64_t, pivots count from 1, and options are characters in either case. Each array may be pageable,
 * pinned, managed or device memory. A call returns when its results are complete, with LAPACK's `info` or
 * one of the TANDEM_ERROR constants. Every function may be called from any thread. */
#ifndef TANDEM_TANDEM_H
#define TANDEM_TANDEM_H

#include <stdint.h>

#ifdef __cplusplus
/* The program may have put this header inside extern "C". */
extern "C++" {
#include <complex>
}
typedef std::complex<float> tandem_complex_float;
typedef std::complex<double> tandem_complex_double;
#else
typedef float _Complex tandem_complex_float;
typedef double _Complex tandem_complex_double;
#endif

#define TANDEM_API __attribute__((visibility("default")))

/* Failures that LAPACK has no code for. Only after TANDEM_ERROR_DEVICE or TANDEM_ERROR_INTERNAL can an
 * array have been partly written. */
#define TANDEM_ERROR_SETTING (-1000)     /* an unknown setting, or a value that it does not take */
#define TANDEM_ERROR_UNAVAILABLE (-1001) /* no GPU, driver or host LAPACK where the call needs one */
#define TANDEM_ERROR_MEMORY (-1002)      /* too little device, pinned or host memory */
#define TANDEM_ERROR_DEVICE (-1003)      /* the GPU failed during the call */
#define TANDEM_ERROR_UNSUPPORTED (-1004) /* such as arrays that live on two cards */
#define TANDEM_ERROR_INTERNAL (-1005)    /* a defect in Tandem */

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, as "major.minor.patch". */
TANDEM_API const char* tandem_version(void);

/* The reason for this thread's latest negative result, or "". Valid until the thread's next call. */
TANDEM_API const char* tandem_last_error(void);

/* What Tandem finds on this machine, as lines of "name: value": the GPU or why it is not in use, the host
 * LAPACK, settings and thresholds. Starts the GPU. Valid until this thread calls it again. */
TANDEM_API const char* tandem_describe(void);

/* Overrides a setting for this thread. `name` is the variable's, in either case, with or without TANDEM_.
 * A null `value` returns to the environment's. */
TANDEM_API int64_t tandem_set_option(const char* name, const char* value);

/* This thread's override of a setting, or null. Valid until the thread sets that option again. */
TANDEM_API const char* tandem_get_option(const char* name);

/* Makes this thread's calls on device arrays start after the work queued on `stream`, a cudaStream_t.
 * Null means the default stream. */
TANDEM_API void tandem_set_stream(void* stream);
TANDEM_API void* tandem_get_stream(void);

/* The same, and until the next tandem_set_stream a level-3 BLAS call whose arrays are all on the device
 * returns as soon as its work is queued. What is queued on `stream` afterwards follows that work. */
TANDEM_API void tandem_queue_on_stream(void* stream);

/* Device memory and pinned host memory, for programs that do not use CUDA themselves. */
TANDEM_API int64_t tandem_malloc_device(void** pointer, int64_t bytes);
TANDEM_API int64_t tandem_malloc_pinned(void** pointer, int64_t bytes);
TANDEM_API int64_t tandem_free(void* pointer);

/* Copies an m x n matrix of `element_size`-byte elements between any two kinds of memory. */
TANDEM_API int64_t tandem_copy_matrix(int64_t m, int64_t n, int64_t element_size, const void* from,
                                      int64_t ld_from, void* to, int64_t ld_to);

/* Gives back the device and pinned memory that Tandem keeps between calls, and restarts the peaks. */
TANDEM_API int64_t tandem_release_memory(void);

/* Bytes that Tandem holds for its own work, over all cards: "device", "device_peak", "pinned" or
 * "pinned_peak". Returns -1 for any other name. */
TANDEM_API int64_t tandem_memory_usage(const char* name);

/* gees's `select`, as in LAPACKE: not 0 for an eigenvalue that is to come first. It runs on the calling
 * thread while Tandem holds no lock, so it may call Tandem or LAPACK, throw, or leave by longjmp. */
typedef int tandem_sselect(const float* wr, const float* wi);
typedef int tandem_dselect(const double* wr, const double* wi);
typedef int tandem_cselect(const tandem_complex_float* w);
typedef int tandem_zselect(const tandem_complex_double* w);

/* A matrix that is factored once, in a low precision where that pays, for many solves to double precision.
 * It keeps its own copy of A, and stays on the card or the CPU where it was made. */
typedef struct tandem_solver tandem_solver;

/* Each returns `info` as gesv, posv or gels does. `*solver` is null unless that is 0. */
TANDEM_API int64_t tandem_dsolver_general(int64_t n, const double* a, int64_t lda, tandem_solver** solver);
TANDEM_API int64_t tandem_zsolver_general(int64_t n, const tandem_complex_double* a, int64_t lda,
                                          tandem_solver** solver);
TANDEM_API int64_t tandem_dsolver_positive_definite(char uplo, int64_t n, const double* a, int64_t lda,
                                                    tandem_solver** solver);
TANDEM_API int64_t tandem_zsolver_positive_definite(char uplo, int64_t n, const tandem_complex_double* a,
                                                    int64_t lda, tandem_solver** solver);
TANDEM_API int64_t tandem_dsolver_least_squares(int64_t m, int64_t n, const double* a, int64_t lda,
                                                tandem_solver** solver);
TANDEM_API int64_t tandem_zsolver_least_squares(int64_t m, int64_t n, const tandem_complex_double* a,
                                                int64_t lda, tandem_solver** solver);

/* Solves A X = B, where B has m rows and X has n. The two may overlap. If refinement fails, the solver
 * factors A in double precision, for good. A positive result is that factorization's, and leaves X as it was.
 */
TANDEM_API int64_t tandem_dsolver_solve(tandem_solver* solver, int64_t nrhs, const double* b, int64_t ldb,
                                        double* x, int64_t ldx);
TANDEM_API int64_t tandem_zsolver_solve(tandem_solver* solver, int64_t nrhs, const tandem_complex_double* b,
                                        int64_t ldb, tandem_complex_double* x, int64_t ldx);

/* Of the latest solve: the steps of refinement and the backward error, each for its worst column, and the
 * precision of the factors, as TANDEM_MIXED_PRECISION spells it. A null solver gives -1, NaN and "". */
TANDEM_API int64_t tandem_solver_steps(const tandem_solver* solver);
TANDEM_API double tandem_solver_backward_error(const tandem_solver* solver);
TANDEM_API const char* tandem_solver_precision(const tandem_solver* solver);

/* A rough condition number of A, from one solve with a random right-hand side. It is for telling when gecon
 * and the like are worth their time, and may be off by a factor of several thousand. It is infinite if the
 * factors cannot solve for that side, and NaN after a failure or for a null solver. */
TANDEM_API double tandem_solver_condition(const tandem_solver* solver);

/* No other thread may be using the solver. It may be null. */
TANDEM_API void tandem_solver_destroy(tandem_solver* solver);

#ifdef __cplusplus
}
#endif

#include "tandem/routines.h"

#endif
