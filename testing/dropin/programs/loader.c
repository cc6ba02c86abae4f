/* usage: loader N MODULE...
 * Loads each module locally, as Python does, and calls its `main` with N. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  for (int i = 2; i < argc; ++i) {
    void* module = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
    if (module == NULL) {
      puts(dlerror());
      return 1;
    }
    int (*module_main)(int, char**) = (int (*)(int, char**))dlsym(module, "main");
    if (module_main(2, argv) != 0) return 1;
    dlclose(module);
  }
  return 0;
}
