python_package += py.extension_module('_core', core_sources,
  link_with: nanobind_runtime,
  include_directories: [private_includes, core_includes],
  dependencies: [nanobind_dep, tandem_dep, threads_dep],
  override_options: ['optimization=2'],
  build_rpath: python_rpath,
  install_rpath: python_rpath,
  install: true,
  subdir: 'tandem',
)

modules = ['__init__.py', '_arrays.py', '_core.pyi', '_library.py', '_neighbors.py', '_threads.py', 'py.typed']
py.install_sources(modules, subdir: 'tandem')
foreach module : modules
  python_package += fs.copyfile(module)
endforeach

subdir('linalg')
