layers += static_library('core', 'shared_library.cpp', dependencies: layer_deps, kwargs: layer_options)
