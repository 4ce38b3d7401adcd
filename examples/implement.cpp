// Implements a C++ interface at run time, with lambdas.
#include <convoke/convoke.hpp>
#include <cstdio>
#include <string>

struct Logger {
    virtual ~Logger() = default;
    virtual void write(const std::string& line) = 0;
    virtual int count() const = 0;
};

static void work(std::unique_ptr<Logger> logger) {
    logger->write("started");
    logger->write("finished");
    std::printf("%d lines\n", logger->count());
}

int main() {
    int lines = 0;
    convoke::Implementation<Logger> logger;
    const auto write = [&](const std::string& line) { std::printf("%d: %s\n", ++lines, line.c_str()); };
    if (logger.set(&Logger::write, write) || logger.set(&Logger::count, [&] { return lines; })) return 1;
    logger.on_destroy([] { std::puts("closed"); });
    work(std::unique_ptr<Logger>(logger.get()));
}
