/* BLAS's copies, which count their calls, and are slow enough for the drop-in's team to pay on any machine.
 */
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "names.h"

atomic_long blas_calls;

static void copy(long n, const char* x, long incx, char* y, long incy, long bytes) {
  ++blas_calls;
  usleep(200);
  if (incx < 0) x -= (n - 1) * incx * bytes;
  if (incy < 0) y -= (n - 1) * incy * bytes;
  for (long i = 0; i < n; ++i) memmove(y + i * incy * bytes, x + i * incx * bytes, bytes);
}

void LAPACK(scopy)(Int* n, void* x, Int* incx, void* y, Int* incy) { copy(*n, x, *incx, y, *incy, 4); }
void LAPACK(dcopy)(Int* n, void* x, Int* incx, void* y, Int* incy) { copy(*n, x, *incx, y, *incy, 8); }
void LAPACK(ccopy)(Int* n, void* x, Int* incx, void* y, Int* incy) { copy(*n, x, *incx, y, *incy, 8); }
void LAPACK(zcopy)(Int* n, void* x, Int* incx, void* y, Int* incy) { copy(*n, x, *incx, y, *incy, 16); }

#ifndef WITHOUT_ILAVER
void LAPACK(ilaver)(Int* major, Int* minor, Int* patch) { *major = *minor = *patch = 3; }
#endif
