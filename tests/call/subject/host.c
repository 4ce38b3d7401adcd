/* Knows nothing of Convoke or C++, and loads the module that its argument names. */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char** arguments) {
    void* module = count == 2 ? dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (module == NULL) return puts(count == 2 ? dlerror() : "no module"), 1;
    return ((int (*)(void))dlsym(module, "run_binding"))();
}
