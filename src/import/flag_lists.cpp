#include <fnmatch.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

#include "import/flags.hpp"

namespace convoke {
namespace {

// In all these lists `-fx` and `-mx` stand for `-fno-x` and `-mno-x` too.

constexpr std::string_view passed_flags =
    "-D* -U* -std=* -undef -ansi -trigraphs -O* -pthread -stdlib=* -nostdinc -nostdinc++ -nostdlibinc -nobuiltininc "
    "-fshort-enums -fshort-wchar -fsigned-char -funsigned-char -fchar8_t -fpack-struct -fpack-struct=* "
    "-fms-extensions -fms-compatibility* -fmsc-version=* -fms-define-stdc -fms-runtime-lib=* -fdeclspec -fblocks "
    "-fgnuc-version=* -fgnu-keywords -fgnu89-inline -fasm -fasm-blocks -foperator-names -fdollars-in-identifiers "
    "-ftrigraphs -fdigraphs -ffreestanding -fhosted -fexceptions -fcxx-exceptions -frtti -frtti-data -faccess-control "
    "-fdelayed-template-parsing -fsized-deallocation -faligned-allocation -faligned-new -fcoroutines -fopenmp "
    "-ftemplate-depth=* -fconstexpr-depth=* -fconstexpr-steps=* -fbracket-depth=* -flax-vector-conversions* "
    "-fexperimental-library -fpic -fPIC -fpie -fPIE -freg-struct-return -fpcc-struct-return "
    "-mms-bitfields -malign-double -mlong-double-* -m32 -m64 --target=* -mabi=* -mfloat-abi=* -msoft-float "
    "-mhard-float -march=* -mcpu=* -mfpu=* -mfpmath=* -mthumb -mcmse -mgeneral-regs-only -mthreads -municode "
    "-mmacos-version-min=*";

constexpr auto harmless_flags = std::to_array<std::string_view>({
    // Which steps run, and what they write.
    "-c -S -E -o* -v -w -P -C -CC -H -p -pg -pipe -B* -Q* -d[DIM] -dump* -time -save-* -serialize-diagnostics* "
    "-dependency-* -index-* -coverage -pass-exit-codes -*canonical-prefixes --no-default-config --param* --analyze* "
    "--*-no-unused-arguments --*system-header-prefix=* -Wa,* -Xassembler* -Wlarge-by-value-copy* -emit-llvm -emit-pch "
    "-fsyntax-only -fintegrated-* -fpch-* -fdeps-* -fmax-include-depth=* -fworking-directory "
    "-fcanonical-system-headers -ftemp-file -fdirectives-only -frewrite-includes -fverbose-asm -fident -frecord-* "
    "-frandom-seed* -f*-prefix-map=* -f*-compilation-dir* -ffile-reproducible -fdump-* -fopt-info* -ftime-* "
    "-f*-report* -f*optimization-record* -fstack-usage -fcyclomatic-complexity -fcallgraph-info* -fcompare-debug* "
    "-fchecking* "
    "-fexec-charset=[Uu][Tt][Ff]*8",
    // Linking.
    "-no-pie -nopie -nodefaultlibs -nolibc -nostdlib++ -static-* -shared-* -rtlib=* -unwindlib=* -dynamic* -bundle "
    "-framework* -dead_strip -headerpad* -fuse-ld=* -fuse-linker-plugin -mwindows -mconsole -mdll -mlinker-version=* "
    "-specs*nosys.specs -specs*rdimon.specs -specs*rdpmon.specs -specs*redhat-* -specs*pie-*.specs "
    "-specs*package-notes* "
    "-fautolink -fembed-bitcode* -fbinutils-version=* -mneeded -mriscv-attribute",
    // Modules hold what their headers do, and these plugins only check or annotate.
    "-fmodules* -fmodule-* -fimplicit-module* -fcxx-modules -fvalidate-ast-* -fplugin=*annobin* -plugin-arg-* "
    "-fplugin-arg-* -add-pluginfind-bad-constructs -add-pluginblink-gc-plugin -add-pluginraw-ptr-plugin "
    "-add-pluginunsafe-buffers -mllvm-instcombine-* -mllvm-split-threshold-* -mllvm-*inlin* -mllvm-asan-*",
    // Messages and debug information.
    "-g* -fdiagnostics-* -f*-diagnostics* -fansi-escape-codes -fmessage-length=* -fmax-errors=* -f*-limit=* -fshow-* "
    "-fspell-checking -foptional-diags -fext-numeric-literals -fextended-identifiers -flarge-source-files -ftabstop=* "
    "-ftrack-macro-expansion* -fanalyzer* -fpermissive -fconcepts* -fconstexpr-* "
    "-fcomplete-member-pointers -fparse-all-comments -felide-type -fpretty-templates -fdebug-* -f*-debug* -fdwarf* "
    "-fsplit-dwarf-inlining -fvar-tracking* -fforce-dwarf-frame -femit-* -debug-info-kind=* "
    "-fuse-ctor-homing -fwarn-stack-size=* -fstack-size-section",
    // Optimisation.
    "-f*lto* -fwhole-program* -fvirtual-function-elimination -f*inlin* -fipa-* -ftree-* -fgraphite* -floop-* -f*-loops "
    "-funroll-* -fsched* -fsel-sched-* -fselective-scheduling* -fmodulo-sched* -fgcse* -fcse-* -fira-* -flra-* "
    "-fivopts -fsplit-* -freorder-* -falign-* -fbranch-* -fguess-branch-probability -fpeephole* -fdevirtualize* "
    "-foptimize-* -f*vectorize -f*-cost-model* -fveclib=* -fexpensive-optimizations -fcrossjumping -fif-conversion* "
    "-fthread-jumps -fjump-tables -fbit-tests -fstore-merging -fcode-hoisting -fpredictive-commoning -fshrink-wrap* "
    "-fmove-loop-* -frename-registers -fweb -ftracer -fdce -fdse -fdefer-pop -fcaller-saves -fconserve-stack "
    "-fforward-propagate -fcprop-registers -fisolate-* -flifetime-dse* -fallow-store-data-races -f*toplevel-reorder "
    "-fmerge-* -fkeep-* -fsection-anchors -fbuiltin* -fstrict-* -f*-tbaa -fwrapv* -fdelete-* -fassume-* "
    "-faggressive-loop-optimizations -felide-constructors -f*-frame-pointer -m*-frame-pointer -fcheck-new",
    "-fallocation-dce -fauto-inc-dec -fcombine-stack-adjustments -fcompare-elim -fdelayed-branch -ffunction-cse "
    "-fhoist-adjacent-loads -flimit-function-alignment -flive-* -fnothrow-opt -fprefetch-loop-arrays -free -frerun-* "
    "-fprintf-return-value -fssa-* -fstack-reuse=* -fstdarg-opt -fvariable-expansion-in-unroller -fvpt -fregmove "
    "-fversion-loops-for-strides -fstrength-reduce -funit-at-a-time -funsafe-loop-optimizations -fforce-addr "
    "-fdeclone-ctor-dtor -fstrong-eval-order* -fopenmp-simd -fmin-function-alignment=* -ftrampolines "
    "-fforce-emit-vtables -fexperimental-new-pass-manager -fbasic-block-* -fextend-variable-liveness* "
    "-fnonansi-builtins",
    // Arithmetic.
    "-f*-math -fmath-errno -ffinite-math-only -funsafe-math-optimizations -ffp-contract=* -ffp-model=* "
    "-ffp-exception-behavior=* -fdenormal-fp-math* -fexcess-precision=* -fsigned-zeros -fsignaling-nans -fcx-* "
    "-fhonor-* -fapprox-func -ffloat-store -fsingle-precision-constant -mrecip* -mieee-fp -mfp16-format=ieee",
    // Checks and hardening inside a function.
    "-fsanitize* -fprofile* -fauto-profile* -fcs-profile* -fcoverage-* -f*-coverage -finstrument-* -fxray-* -ftrap* "
    "-fpatchable-function-entry=* -fstack-protector* -fstack-clash-protection -fstack-check* -fcf-protection* "
    "-fharden* -ftrivial-auto-var-init* -fzero-* -fjmc -fms-hotpatch -mfentry -m*-mcount -mstack-protector-* "
    "-mbranch-protection=* -msign-return-address=* -mindirect-branch* -mfunction-return=* -mretpoline* -mharden-* "
    "-mspeculative-load-hardening -mlvi-* -mguard=* -mstack-probe-size=* -mstack-arg-probe -mstackrealign -mred-zone "
    "-fstack-limit* -fmemory-profile* -fpseudo-probe-* -mmanual-endbr -mcet* -mincoming-stack-boundary=[234]",
    // Where code and data lie, and who sees them.
    "-f*-sections -funique-*section-names -fcommon -fvisibility* -fplt -fsemantic-interposition -faddrsig -fgnu-unique "
    "-fdirect-access-external-data -ftls-model=* -femulated-tls -f*unwind-tables -fnon-call-exceptions "
    "-fthreadsafe-statics -fuse-cxa-* -fuse-init-array -fc++-static-destructors -fenforce-eh-specs -fwritable-strings "
    "-fimplicit-templates -fms-volatile -fms-omit-default-lib -fpascal-strings -fapplication-extension -fobjc-* "
    "-ffixed-x18 -mcmodel=* -mtls-* -mtp=* -mlong-calls -mrelax* -msave-restore -G* -mdynamic-no-pic "
    "-mincremental-linker-compatible -mword-relocations -mexecute-only -mpure-code",
    // Which instructions are picked.
    "-mtune=* -masm=* -mlittle-endian -mthumb-interwork -mimplicit-it=* -munaligned-access -m*strict-align -mfix-* "
    "-moutline* -mprefer-* -malign-branch* -mbranches-within-* -maccumulate-outgoing-args -mavx256-split-* "
    "-msched-prolog -mslow-flash-data -mglobal-merge -mconstructor-aliases -mdiv -mfdiv -mexplicit-relocs "
    "-mvzeroupper -mcld -mpush-args -mfused-madd -mbranch-cost=* -mmem*-strategy=* -mstringop-strategy=* -mapcs-frame "
    "-masm-syntax-unified -mpoke-function-name -mrestrict-it -mvectorize-with-* -mpic-data-is-text-relative "
    "-mlow-precision-* -mpc-relative-literal-loads -mdirect-extern-access -mlarge-data-threshold=* "
    "-mabm -mhle -mmwait -m3dnow* -mavx5124* -mavx512er -mavx512pf -mprefetchwt1 -misa-spec=* -minline-* "
    "-mpreferred-stack-boundary=4 -fconstant-cfstrings "
    "-mregparm=0 -fabi-version=0 -fsigned-bitfields",
    // Microsoft's.
    "/O* /o* /F[AaeimopRrx]* /F[0-9]* /EH* /G[AFHhLmSTXZey]* /guard:* /Q* /Y* /Z[Ie] /LD* /MP* /link* /permissive* "
    "/diagnostics:* /show* /sourceDependencies* /analyze* /external:[Wat]* /experimental:[cdel]* /favor* /Bt* /doc* "
    "/constexpr:* /await* /openmp* /volatile:* /wd* /homeparams /d2* /d1trimfile* /fp:* /fno-sanitize-* /JMC* "
    "/Zc:preprocessor* /Zc:throwingNew* /Zc:externConstexpr* /Zc:referenceBinding* /Zc:lambda* /Zc:hiddenFriend* "
    "/Zc:templateScope* /Zc:checkGwOdr* /Zc:dllexportInlines* /Zc:inline* /Zc:strictStrings* /Zc:tlsGuards* "
    "/Zc:implicitNoexcept* /Zc:zeroSizeArrayNew* /Zc:nrvo* /Zc:wchar_t /GR /ZH:* /Zf /pathmap:* "
    "/Zc:noexceptTypes /Zc:static_assert* /Zc:gotoScope* /experimental:preprocessor /scanDependencies* /ifcOutput* /WL "
    "/d1nodatetime /jumptablerdata /dynamicdeopt /fastfail /presetPadding /fpcvt:* /fsanitize-coverage=* /Gu*",
});

std::string affirmed(std::string flag) {
    return flag.starts_with("-fno-") || flag.starts_with("-mno-") ? flag.erase(2, 3) : flag;
}

}  // namespace

bool matches_flag(const std::string& flag, std::string_view patterns) {
    return llvm::any_of(llvm::split(patterns, ' '),
                        [&](llvm::StringRef pattern) { return fnmatch(pattern.str().c_str(), flag.c_str(), 0) == 0; });
}

bool is_passed_flag(const std::string& flag) { return matches_flag(affirmed(flag), passed_flags); }

bool is_harmless_flag(const std::string& flag) {
    return llvm::any_of(harmless_flags, [&](std::string_view list) { return matches_flag(affirmed(flag), list); });
}

}  // namespace convoke
