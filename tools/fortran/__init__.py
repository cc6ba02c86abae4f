"""Writes the Fortran module, from the routine list and the templates in src/fortran."""
