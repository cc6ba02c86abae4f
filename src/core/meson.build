core_sources = files('loaded_libraries.cpp', 'process.cpp', 'settings.cpp', 'shared_library.cpp', 'tuning_file.cpp')
layer_parts += {'core': {'sources': core_sources, 'dependencies': layer_deps + [system_deps['CLI11']]}}
core_layer = static_library('core', kwargs: layer_options + layer_parts['core'])
layers += core_layer
