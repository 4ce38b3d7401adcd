#pragma once

/// Applies `X` to the attributes of each convention that the compiler has in its types.
#if defined(__i386__)
#define EACH_CONVENTION(X) \
    X(())                  \
    X((stdcall))           \
    X((fastcall)) X((thiscall)) X((regparm(1))) X((regparm(3))) X((stdcall, regparm(2))) CLANGS_CONVENTIONS(X)
#define OTHER_CONVENTION __attribute__((stdcall))
#elif defined(__x86_64__)
#define EACH_CONVENTION(X) X((sysv_abi)) X((ms_abi)) CLANGS_CONVENTIONS(X)
#ifdef _WIN32
#define OTHER_CONVENTION __attribute__((sysv_abi))
#else
#define OTHER_CONVENTION __attribute__((ms_abi))
#endif
#else
#define EACH_CONVENTION(X) X(())
#define OTHER_CONVENTION
#endif

#if defined(__clang__) && (defined(__i386__) || defined(_WIN32))
#define CLANGS_CONVENTIONS(X) X((vectorcall))
#else
#define CLANGS_CONVENTIONS(X)
#endif
