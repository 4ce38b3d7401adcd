#pragma once

#include <clang/Basic/ABI.h>
#include <llvm/Config/llvm-config.h>

// All that differs between LLVM 19 and 22. The functions are templates, so that this header stays light.
#if LLVM_VERSION_MAJOR >= 22

#define CONVOKE_CLANG_OPTIONS_HEADER "clang/Options/Options.h"
#define CONVOKE_CLANG_INVOCATION_HEADER "clang/Driver/CreateInvocationFromArgs.h"

namespace clang {}

namespace convoke::llvm_versions {

/// Has `options` and `getDriverOptTable`.
namespace driver = clang;

/// As the target registry takes a triple.
const auto& registry_key(const auto& triple) { return triple; }

unsigned bit_width(const auto& field) { return field.getBitWidthValue(); }

auto tag_type(const auto& tag) { return tag.getASTContext().getCanonicalTagType(&tag); }

/// The destructor that a virtual table of Microsoft's holds.
clang::CXXDtorType slot_destructor(const auto& context) {
    return context.getTargetInfo().emitVectorDeletingDtors(context.getLangOpts()) ? clang::Dtor_VectorDeleting
                                                                                  : clang::Dtor_Deleting;
}

void create_diagnostics(auto& compiler, auto& consumer) {
    if (!compiler.hasVirtualFileSystem()) compiler.createVirtualFileSystem();
    compiler.createDiagnostics(&consumer, false);
}

/// As a printer of diagnostics takes its options, which must outlive it.
auto& printer_options(auto& options) { return options; }

}  // namespace convoke::llvm_versions

#else

#define CONVOKE_CLANG_OPTIONS_HEADER "clang/Driver/Options.h"
#define CONVOKE_CLANG_INVOCATION_HEADER "clang/Frontend/Utils.h"

namespace clang::driver {}

namespace convoke::llvm_versions {

namespace driver = clang::driver;

const auto& registry_key(const auto& triple) { return triple.str(); }

unsigned bit_width(const auto& field) { return field.getBitWidthValue(field.getASTContext()); }

auto tag_type(const auto& tag) { return tag.getASTContext().getTagDeclType(&tag); }

clang::CXXDtorType slot_destructor(const auto& /*context*/) { return clang::Dtor_Deleting; }

void create_diagnostics(auto& compiler, auto& consumer) { compiler.createDiagnostics(&consumer, false); }

template <typename Options>
Options* printer_options(Options& options) {
    return new Options(options);
}

}  // namespace convoke::llvm_versions

#endif
