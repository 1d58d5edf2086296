// Preloaded ahead of AddressSanitizer, on Linux only. Godot opens extensions with RTLD_DEEPBIND, which it rejects.
#include <dlfcn.h>

extern "C" void *dlopen(const char *path, int flags) noexcept {
  static const auto next = reinterpret_cast<void *(*)(const char *, int)>(dlsym(RTLD_NEXT, "dlopen"));
  return next(path, flags & ~RTLD_DEEPBIND);
}
