#include "command/process.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "core/log.hpp"

namespace tandem::command {
namespace {

/// All but those of job control, which must stop and continue this process along with its child.
sigset_t awaited_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) sigdelset(&signals, signal);
  return signals;
}

}  // namespace

void become(char** program) {
  execvp(program[0], program);
  const int error = errno;
  core::print_line("cannot run ", program[0], ": ", std::generic_category().message(error));
  _exit(error == ENOENT ? 127 : 126);
}

int run_to_end(char** program) {
  const sigset_t awaited = awaited_signals();
  sigset_t inherited_mask;
  pthread_sigmask(SIG_BLOCK, &awaited, &inherited_mask);
  // While SIGCHLD is ignored, a child leaves no status.
  const auto inherited_handler = std::signal(SIGCHLD, SIG_DFL);

  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // the one signal that cannot be passed on
    std::signal(SIGCHLD, inherited_handler);
    pthread_sigmask(SIG_SETMASK, &inherited_mask, nullptr);
    become(program);
  }

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t received{};
    if (sigwaitinfo(&awaited, &received) < 0 || received.si_signo == SIGCHLD) continue;
    // The terminal signals the whole process group, so the child has had those already. A kill() of the
    // group looks like one of this process alone, and so reaches the child twice.
    if (received.si_code != SI_KERNEL && received.si_pid != child) kill(child, received.si_signo);
  }
  return status;
}

void end_like(int status) {
  if (!WIFSIGNALED(status)) _exit(WEXITSTATUS(status));

  const rlimit no_core{0, 0};  // ours would replace the child's
  setrlimit(RLIMIT_CORE, &no_core);
  const int signal = WTERMSIG(status);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  std::signal(signal, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  _exit(128 + signal);
}

}  // namespace tandem::command
