nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()

# What a program that links this layer needs besides.
device_deps = []
cuda_headers_dep = declare_dependency()
cuda_library_dir = ''

if not have_cuda
  gpublas_sources += files('absent.cpp')
  subdir_done()
endif

# NVIDIA's toolkit keeps everything beside nvcc; a distribution's uses the compiler's own directories.
cuda_root = fs.parent(fs.parent(nvcc.full_path()))
if not fs.exists(cuda_root / 'include/cuda_runtime.h') and fs.is_dir('/usr/local/cuda/include')
  cuda_root = '/usr/local/cuda'
endif
cuda_library_dir = cuda_root / (fs.is_dir(cuda_root / 'lib64') ? 'lib64' : 'lib')
if cuda_root != '/usr'
  cuda_headers_dep = declare_dependency(compile_args: [
    '-isystem', cuda_root / 'include', '-DTANDEM_CUDA_LIBRARY_DIR="@0@"'.format(cuda_library_dir),
  ])
endif

# The static runtime opens the driver at first use, as we do cuBLAS: libtandem.so loads without either.
device_deps += [cpp.find_library('cudart_static', dirs: cuda_library_dir), cpp.find_library('rt')]
gpublas_sources += files('absent.cpp')
