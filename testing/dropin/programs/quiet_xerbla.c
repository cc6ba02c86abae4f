/* Preloaded, this makes any LAPACK return from a bad argument, and say nothing. */
void xerbla_(void) {}
