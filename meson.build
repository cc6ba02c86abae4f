project('tandem', 'c', 'cpp',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'c_std=c11', 'buildtype=release', 'warning_level=2'],
)

fs = import('fs')
cpp = meson.get_compiler('cpp')

# For the generator. Where the system's python3 is too old, `python` is the one that runs pip.
have_generator = false
foreach candidate : ['python3', 'python', meson.project_source_root() / '.venv/bin/python']
  python = find_program(candidate, version: '>=3.11', required: false)
  have_generator = python.found() and run_command(python, '-c', 'import jinja2', check: false).returncode() == 0
  if have_generator
    break
  endif
endforeach
if not have_generator
  error('building Tandem needs Python 3.11 or later with Jinja2 in PATH, as python3 or python.\n' +
        'On Debian or Ubuntu: apt install python3-jinja2. With any other Python: pip install jinja2')
endif

dl_dep = dependency('dl')
threads_dep = dependency('threads')

# One message names all that is missing, as it may be the only part of pip's output that is read.
debian_packages = {'CLI11': 'libcli11-dev', 'fmt': 'libfmt-dev', 'lapacke': 'liblapacke-dev', 'openblas': 'libopenblas-dev'}
system_deps = {}
missing_libraries = []
missing_packages = []
foreach name, package : debian_packages
  system_deps += {name: dependency(name, include_type: 'system', required: false, allow_fallback: true)}
  if not system_deps[name].found()
    missing_libraries += name
    missing_packages += package
  endif
endforeach
if missing_libraries.length() > 0
  error('Tandem needs libraries that pkg-config does not find: @0@.\nOn Debian or Ubuntu: apt install pkg-config @1@'
    .format(', '.join(missing_libraries), ' '.join(missing_packages)))
endif
fmt_dep = system_deps['fmt']
lapacke_dep = system_deps['lapacke']
openblas_dep = system_deps['openblas']

public_includes = include_directories('include')
private_includes = include_directories('include', 'src')

# For tests on the GPU. They come last, as each waits for all that are running, even to be skipped.
alone = {'is_parallel': false, 'priority': -1}

# For tests that call the BLAS on small matrices. Its other threads would only spin, on cores that other tests need.
one_blas_thread = {'OPENBLAS_NUM_THREADS': '1'}

wheel = get_option('wheel')

# A checkout's .venv comes first, as `./dev` keeps nanobind there. Under pip both names give pip's Python.
python_feature = get_option('python').disable_auto_if(meson.is_subproject())
have_python = false
foreach candidate : python_feature.disabled() ? [] : [meson.project_source_root() / '.venv/bin/python', 'python3']
  if not find_program(candidate, required: false).found()
    continue
  endif
  py = import('python').find_installation(candidate, modules: ['nanobind'], pure: false, required: false)
  have_python = py.found() and py.language_version().version_compare('>=3.11') and py.dependency(required: false).found()
  if have_python
    break
  endif
endforeach
if not have_python and (python_feature.enabled() or wheel)
  error('the Python package needs Python 3.11 or later, with its headers (python3-dev) and nanobind')
endif

subdir('src/routines')
subdir('include/tandem')
subdir('src')
if have_python
  subdir('python')
endif

# Those who only use Tandem need not wait for the programs that check it.
if wheel or (meson.is_subproject() and not get_option('tests').enabled())
  subdir_done()
endif
subdir('testing')
subdir('benchmarks')
subdir('examples')
