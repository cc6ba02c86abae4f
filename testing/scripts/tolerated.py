"""Tests of NumPy's and SciPy's that demand one particular sign or rounding, which LAPACK does not promise."""

TOLERATED = {}
