#include "process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <vector>

#include "catch.hpp"

namespace tandem::suite {
namespace {

constexpr const char* respawn_marker = "SUITE_RESPAWNED";
constexpr unsigned seconds_until_hung = 120;
bool skipped = false;

/// A nameless file for a stream to be redirected to. Unlike a pipe, it cannot fill up.
class Sink {
 public:
  Sink() {
    if (file_ == nullptr) throw std::system_error(errno, std::generic_category(), "tmpfile");
  }

  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }

  [[nodiscard]] std::string text() const {
    std::string text(lseek(descriptor(), 0, SEEK_END), '\0');
    REQUIRE(pread(descriptor(), text.data(), text.size(), 0) == std::ssize(text));
    return text;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), &std::fclose};
};

std::vector<std::string> environment_with(const Environment& changes) {
  std::vector<std::string> entries{std::string(respawn_marker) + "=1"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) entries.push_back((name + '=').append(value));
  }
  return entries;
}

/// The current test case's name, as Catch2's command line takes it.
std::string current_case() {
  std::string pattern;
  for (const char letter : Catch::getResultCapture().getCurrentTestName()) {
    if (letter == ',' || letter == '[') pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

int wait_status_of(pid_t child) {
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return status;
}

}  // namespace

bool respawned() { return std::getenv(respawn_marker) != nullptr; }

std::optional<std::string> respawn(const Environment& changes) {
  if (respawned()) {
    alarm(seconds_until_hung);
    return std::nullopt;
  }

  std::string program = "/proc/self/exe", name = current_case();
  const std::array<char*, 3> arguments{program.data(), name.data(), nullptr};
  std::vector<std::string> entries = environment_with(changes);
  std::vector<char*> environment(entries.size() + 1, nullptr);
  for (std::size_t i = 0; i < entries.size(); ++i) environment[i] = entries[i].data();

  const Sink output, errors;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(error == 0);

  const int status = wait_status_of(child);
  INFO("the respawned process printed:\n" << output.text() << errors.text());
  REQUIRE(status == 0);
  REQUIRE(output.text().find("in 1 test case") != std::string::npos);
  return errors.text();
}

void skip(const std::string& reason) {
  std::printf("Skipped: %s: %s\n", Catch::getResultCapture().getCurrentTestName().c_str(), reason.c_str());
  skipped = true;
}

bool any_skipped() { return skipped; }

pid_t start_forked_child(const std::function<bool()>& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(seconds_until_hung);
    // The child must neither report a crash through Catch2's handlers nor unwind into the test runner.
    for (const int signal : {SIGSEGV, SIGABRT}) std::signal(signal, SIG_DFL);
    [&]() noexcept { std::exit(work() ? EXIT_SUCCESS : EXIT_FAILURE); }();
  }
  REQUIRE(child > 0);
  return child;
}

bool succeeded(pid_t child) { return wait_status_of(child) == 0; }

std::string standard_error_of(const std::function<void()>& work) {
  struct Restore {
    int original = dup(STDERR_FILENO);
    ~Restore() {
      dup2(original, STDERR_FILENO);
      close(original);
    }
  };

  const Sink sink;
  const Restore restore;
  dup2(sink.descriptor(), STDERR_FILENO);
  work();
  std::fflush(stderr);
  return sink.text();
}

}  // namespace tandem::suite
