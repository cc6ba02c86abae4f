listed = custom_target('listed', output: ['routines.hpp', 'routines.cpp', 'batches.cpp'], depfile: 'routines.d', kwargs: generate)

problem_options = {
  'cpp_pch': '../precompiled_standard.hpp',
  'dependencies': checks_dep,
  'implicit_include_directories': false,
}

# These files loop over whole matrices.
problems = static_library('problems', 'call.cpp', 'problem.cpp', listed[0],
  override_options: ['optimization=2'],
  kwargs: problem_options,
)

# Each family of the routine list has a file of its name here. They leave the work to others.
families = []
foreach file : routine_list
  families += fs.stem(file) + '.cpp'
endforeach
descriptions = static_library('descriptions', families, listed,
  override_options: ['optimization=0'],
  kwargs: problem_options,
)

problems_dep = declare_dependency(sources: listed[0], link_with: [problems, descriptions], dependencies: checks_dep)
