// What every command owes a shell: help, completion, odd paths, and output that cannot be written.

#include "project/shell.hpp"

namespace convoke::testing {
namespace {

using ::testing::HasSubstr;

class Manners : public InShell {
protected:
    std::string with_tool(const std::string& script) const {  // NOLINT(modernize-use-nodiscard)
        return shell("PATH=$BUILD/bin:$PATH\n" + script);
    }

    /// Makes the files that `commands` read, in a folder with an awkward name.
    void make_files() const {
        with_tool(R"(mkdir "é t é"; cd "é t é"
                     echo 'int twice(int n);' >"déclaré 1.h"
                     echo 'int twice(int n) { return 2 * n; }' | cc -g -shared -xc - -o "bibliothèque 1.so"
                     echo "main.c:(.text+0x5): undefined reference to \`twice'" >"journal 1.log")");
    }

    static constexpr const char* commands[] = {"explain 'é t é/déclaré 1.h'",
                                               "diff 'é t é/déclaré 1.h' 'é t é/déclaré 1.h'",
                                               "emit 'é t é/déclaré 1.h' --as caller",
                                               "printf %d --args int --types 'é t é/déclaré 1.h'",
                                               "symbol _twice@4",
                                               "call 'é t é/bibliothèque 1.so' 'é t é/déclaré 1.h' 21",
                                               "inspect 'é t é/bibliothèque 1.so'",
                                               "check 'é t é/déclaré 1.h' --against 'é t é/bibliothèque 1.so'",
                                               "why 'é t é/journal 1.log' --against 'é t é'",
                                               "targets"};
};

TEST_F(Manners, PathsMayHaveSpacesAndAccents) {
    make_files();
    for (const std::string command : commands) {
        const std::string run = "{ convoke " + command + " \"$@\" || (($? == 1)); }";
        const std::string direct = with_tool(run);
        EXPECT_NE(direct, "") << command;
        EXPECT_EQ(with_tool("set -- -o 'é t é/résultat 1'; " + run + "; cat \"$2\""), direct) << command;
    }
}

TEST_F(Manners, AFullDiskIsAnErrorAndAClosedPipeIsQuiet) {
    make_files();
    std::vector<std::string> all(std::begin(commands), std::end(commands));
    all.insert(all.end(), {"--help", "--version", "manual", "completion bash"});
    for (const std::string& command : all) {
        EXPECT_THAT(with_tool("convoke " + command + " 2>&1 >/dev/full || echo $?"),
                    ::testing::MatchesRegex(".*cannot write to standard output: No space left.*\n2\n"))
            << command;
        // A pipe whose reader has gone already.
        EXPECT_EQ(
            with_tool("exec 3> >(:); wait $!; env --default-signal=PIPE convoke " + command + " 2>&1 >&3 || echo $?"),
            "141\n")
            << command;
    }
}

TEST_F(Manners, TheManPageHasEveryOptionAndExampleOfTheHelp) {
    EXPECT_EQ(with_tool(R"sh(convoke manual >convoke.1
        LC_ALL=C MANWIDTH=200 man --warnings -l convoke.1 2>&1 >page
        names=$(convoke --help | sed -nE 's/^  ([a-z]+) .*/\1/p')
        (($(wc -w <<<"$names") >= 13))
        for name in $names; do
            help=$(convoke "$name" --help)
            grep -qF -- "$(sed -n '/^Example/{n;s/^ *//p}' <<<"$help" | grep convoke || echo none)" page || echo "no example for $name"
            for option in $(grep -oE -- '--[a-z-]+' <<<"$help" | grep -v -- --help); do grep -q -- "$option" page || echo "no $option"; done
        done)sh"),
              "");
}

TEST_F(Manners, ShellsCompleteCommandsOptionsAndValues) {
    EXPECT_EQ(with_tool(R"(source <(convoke completion bash)
        try() { COMP_WORDS=(convoke "$@"); COMP_CWORD=$#; _convoke convoke "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"; }
        try exp; try explain --for; try check --format s; try emit --target riscv; try completion z; try explain file)"),
              "explain\n--format\nsarif\nriscv64-linux-gnu\nzsh\n\n");
    EXPECT_EQ(with_tool(R"(convoke completion fish >script
        HOME=$PWD fish --no-config -c 'source script; for line in exp "explain --for" "check --format sa"; complete -C "convoke $line"; end' | cut -f1)"),
              "explain\n--format\nsarif\n");
    // zsh completes only at a terminal.
    EXPECT_THAT(with_tool(R"(convoke completion zsh >_convoke
        timeout 120 zsh -fc 'zmodload zsh/zpty; zpty shell zsh -fi
                 zpty -w shell "fpath+=$PWD; autoload compinit; compinit -u -D; convoke() { echo got:\$*:; }"
                 zpty -w shell "convoke che$(printf "\t")--form$(printf "\t")sa$(printf "\t"); exit"
                 zpty -r shell')"),
                HasSubstr("got:check --format sarif:"));
}

}  // namespace
}  // namespace convoke::testing
