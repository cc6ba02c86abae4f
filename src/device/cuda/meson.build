# A distribution's old nvcc in PATH must not hide a newer toolkit.
have_cuda = false
too_old = []
foreach candidate : get_option('cuda').disabled() ? [] : ['nvcc', '/usr/local/cuda/bin/nvcc']
  nvcc = find_program(candidate, required: false)
  if not nvcc.found()
    continue
  endif
  banner = run_command(nvcc, '--version', check: false).stdout().split(', release ')
  release = banner.length() > 1 ? banner[1].split(',')[0] : 'unknown'
  have_cuda = release != 'unknown' and release.version_compare('>=12')
  if have_cuda
    break
  endif
  too_old += '@0@ is release @1@'.format(nvcc.full_path(), release)
endforeach

if not have_cuda
  obstacle = 'the CUDA back end needs nvcc 12 or later, but ' + (too_old + ['there is none'])[0]
  if get_option('cuda').enabled()
    error(obstacle)
  elif too_old.length() > 0
    warning(obstacle + '; building without it')
  endif
endif

# What a program that links this layer needs besides.
device_deps = []
cuda_headers_dep = declare_dependency()
cuda_library_dir = ''

if not have_cuda
  device_sources += files('absent.cpp')
  subdir_done()
endif

# NVIDIA's toolkit keeps everything beside nvcc; a distribution's uses the compiler's own directories.
cuda_root = fs.parent(fs.parent(nvcc.full_path()))
if not fs.exists(cuda_root / 'include/cuda_runtime.h') and fs.is_dir('/usr/local/cuda/include')
  cuda_root = '/usr/local/cuda'
endif
cuda_library_dir = cuda_root / (fs.is_dir(cuda_root / 'lib64') ? 'lib64' : 'lib')
cuda_headers_dep = declare_dependency(
  compile_args: ['-DTANDEM_CUDA_LIBRARY_DIR="@0@"'.format(cuda_library_dir)]
    + (cuda_root == '/usr' ? [] : ['-isystem', cuda_root / 'include']),
)

# The static runtime opens the driver at first use, as we do cuBLAS: libtandem.so loads without either.
device_deps += [cpp.find_library('cudart_static', dirs: cuda_library_dir), cpp.find_library('rt')]
device_sources += files('callers_streams.cpp', 'cublas.cpp', 'device.cpp', 'event.cpp', 'stream.cpp')

# nvcc is called directly, because Meson 1.0 knows neither its C++20 nor its recent versions.
nvcc_args = ['-std=c++20', '-O3', '-Xcompiler=-fPIC,-fvisibility=hidden', '-I', meson.project_source_root() / 'src',
             '-I', meson.project_source_root() / 'include']
architectures = get_option('gpu_architectures')
if architectures == ['auto']
  architectures = ['80', '90'] + (release.version_compare('>=12.8') ? ['100', '120'] : [])
endif
# Each keeps its PTX, for the cards that its machine code does not serve: Orin takes that of 80, and Thor that of 100.
foreach arch : architectures
  nvcc_args += '-gencode=arch=compute_@0@,code=[sm_@0@,compute_@0@]'.format(arch)
endforeach
compile_cu = {
  'output': '@BASENAME@.o',
  'depfile': '@BASENAME@.d',
  'command': [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
}
device_sources += custom_target(input: 'probe.cu', kwargs: compile_cu)
