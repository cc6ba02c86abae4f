# The suite's cases, linked with instrumented copies of the library. Sets `suite_on_sim`, and adds to `not_yet_run`.
#
# Each layer is compiled as one file, in half the time. So two files of a layer cannot share a private name, and -w
# lets each define its own TANDEM_INSTANTIATE.
sanitizer_flags = {
  # The checks that are left out would double the time to compile.
  'address': ['-fsanitize=address,undefined', '-fno-sanitize-recover=all', '-fno-sanitize-address-use-after-scope',
              '-fno-sanitize=null,alignment,vptr,object-size,pointer-overflow'],
  'thread': ['-fsanitize=thread'],
}

sanitized = {}
foreach kind, flags : sanitizer_flags
  objects = []
  foreach name, parts : layer_parts
    objects += static_library(kind + '-' + name,
      include_directories: private_includes,
      implicit_include_directories: false,
      override_options: ['optimization=1', 'unity=on', 'unity_size=1000'],
      kwargs: parts + {'cpp_args': [parts.get('cpp_args', []), flags, '-g1', '-w']},
    ).extract_all_objects(recursive: false)
  endforeach
  # As objects they come first, and so the linker keeps their instrumented copies of inline functions.
  sanitized += {kind: executable('tandem-suite-' + kind, 'padded_malloc.cpp', 'defaults.cpp',
    cpp_args: '-fno-omit-frame-pointer',
    objects: objects,
    dependencies: [suite_dep, layer_deps, kernels_dep],
    link_args: flags,
    export_dynamic: true,
  )}
endforeach

# All precisions synchronize alike.
test('suite on sim, threads under ThreadSanitizer', sanitized['thread'],
  args: ['[threads]', '~*float*', '~*complex*'] + not_yet_run,
  env: on_sim + one_blas_thread,
  kwargs: in_parts,
)

# Where a case has four precisions, one real and one complex are sanitized, of which one is single and one double.
left_out = []
foreach scalar : ['float', 'std::complex<double>']
  test('suite on sim, ' + scalar.replace('std::', ''), suite,
    args: ['* - ' + scalar] + not_yet_run,
    env: on_sim + one_blas_thread,
    kwargs: in_parts,
  )
  left_out += '~* - ' + scalar
endforeach
not_yet_run += left_out
suite_on_sim = sanitized['address']
