# api/meson.build links these, because libtandem_lapack.so must lie beside libtandem.so.
dropin_sources = files(
  'alias.cpp',
  'copy.cpp',
  'shared_copy.cpp',
  'intercept.cpp',
  'interfaces.cpp',
  'julia.cpp',
  'lapacke_arrays.cpp',
  'symbol.cpp',
  'workspace.cpp',
)
dropin_exports = meson.current_source_dir() / 'exports.map'
