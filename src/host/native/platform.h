// The compiler and C library differences that the shared code depends on.
#pragma once

#ifdef _WIN32
#define HOST_EXPORT __declspec(dllexport)
// MinGW's std::this_thread::get_id takes a lock. Declared here, because windows.h defines conflicting macros.
extern "C" __declspec(dllimport) unsigned long __stdcall GetCurrentThreadId();
inline auto get_thread_id() { return GetCurrentThreadId(); }
#else
#include <pthread.h>
#define HOST_EXPORT __attribute__((visibility("default")))
inline auto get_thread_id() { return pthread_self(); }
#endif

#if __has_include(<sys/single_threaded.h>)
// libstdc++'s headers read this, which would make the host require glibc 2.32. Godot always has threads.
extern "C" {
__attribute__((visibility("hidden"))) char __libc_single_threaded = 0;
}
#endif
