/* Comes before all the C of the project. setup.py and the scripts in .ci/ give it to the compiler
 * with each file, and the C of a rule includes it. It includes nothing, so that a file can still
 * choose its feature macros. */
#ifndef BACKCOURT_PRELUDE_H
#define BACKCOURT_PRELUDE_H

/* Two passes of gcc 12 are turned off, since they change results. phiopt makes
 * max(min(v, high), 1) of `v < 1 ? 1 : v > high ? high : v`, which is wrong where high is 0. The SLP
 * vectoriser drops the rounding from two doubles that become floats and then doubles again. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-ssa-phiopt", "no-tree-slp-vectorize", "fp-contract=off", "no-math-errno")
#endif

/* Before Visual Studio 2022, /fp:precise may fuse a multiply with an add. /fp:strict would not, but
 * it refuses a constant such as `1.0 / 120` in a static initializer. */
#if defined(_MSC_VER) && !defined(__clang__)
#pragma fp_contract(off)
#endif

/* `assert` is on under AddressSanitizer, and off in every other build. */
#undef NDEBUG
#if defined(__clang__)
#if !__has_feature(address_sanitizer)
#define NDEBUG
#endif
#elif !defined(__SANITIZE_ADDRESS__)
#define NDEBUG
#endif

#endif
