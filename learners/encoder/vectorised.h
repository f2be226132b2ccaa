#pragma once

// Compiles a function's loops for AVX-512 and AVX2 too, and picks the version at start. ThreadSanitizer has not started
// by then, and would crash.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define MKB_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define MKB_VECTORISED
#endif
