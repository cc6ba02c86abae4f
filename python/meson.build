# nanobind comes as sources, which each extension compiles for itself.
nanobind_dir = run_command(py, '-c', 'import nanobind; print(nanobind.__path__[0], end="")', check: true).stdout()
nanobind_includes = ['-isystem' + nanobind_dir / 'include', '-isystem' + nanobind_dir / 'ext/robin_map/include']
nanobind_dep = declare_dependency(
  compile_args: nanobind_includes + ['-fno-strict-aliasing', '-DNDEBUG'],
  dependencies: py.dependency(include_type: 'system'),
)
nanobind_runtime = static_library('nanobind', 'core/runtime.cpp',
  cpp_args: '-isystem' + nanobind_dir / 'src',
  dependencies: nanobind_dep,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['optimization=1'],
)

core_sources = files('core/module.cpp')
core_sources += custom_target('python_routines', output: 'routines.cpp', depfile: 'routines.cpp.d', kwargs: generate)
core_includes = include_directories('core')

# The build directory gets a whole package too, for tests and examples: `python_path` is their PYTHONPATH, and
# `python_package` what they depend on.
python_path = meson.current_build_dir()
python_package = []
subdir('tandem')
