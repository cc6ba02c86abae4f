cli11_dep = dependency('CLI11', include_type: 'system')

tandem_command = executable('tandem',
  'main.cpp',
  'preload.cpp',
  'process.cpp',
  'summary.cpp',
  calls_header,
  cpp_args: release_macros,
  include_directories: private_includes,
  implicit_include_directories: false,
  link_with: core_layer,
  dependencies: [tandem_dep, cli11_dep, layer_deps],
  override_options: ['optimization=0'],  # it only starts other programs, and CLI11 is slow to optimize
  install: true,
  install_rpath: tandem_install_rpath,
)
