// swapcontext() makes a system call at each switch, so ucontext only starts a fiber and _longjmp() does the rest. The
// fortified _longjmp() refuses to change stacks.
#undef _FORTIFY_SOURCE
#include "device/emulator/fiber.h"

#include <ucontext.h>
#include <utility>

// Present when AddressSanitizer is, which must be told of each change of stack.
extern "C" __attribute__((weak)) void __sanitizer_start_switch_fiber(void **, const void *, size_t);
extern "C" __attribute__((weak)) void __sanitizer_finish_switch_fiber(void *, const void **, size_t *);

namespace sellhip::emulator {
namespace {

constexpr size_t fiber_stack_bytes = 128 << 10;

Fiber *leaving, *entering;

// AddressSanitizer intercepts the C library's jumps, and adds a system call to each.
#if defined(__SANITIZE_ADDRESS__)
  #define SET_JUMP(point) __builtin_setjmp(reinterpret_cast<void **>(point))
  #define JUMP(point)     __builtin_longjmp(reinterpret_cast<void **>(point), 1)
#else
  #define SET_JUMP(point) _setjmp(point)
  #define JUMP(point)     _longjmp(point, 1)
#endif

// The compiler's own jump must not lie in the function that sets its target.
__attribute__((no_sanitize_address, noinline)) void jump_to(jmp_buf point)
{
  JUMP(point);
}

} // namespace

Fiber::Fiber(void (*body)())
    : stack(new char[fiber_stack_bytes]), unstarted_body(body), stack_bottom(stack.get()),
      stack_bytes(fiber_stack_bytes)
{
}

void Fiber::arrive()
{
  if (__sanitizer_finish_switch_fiber)
    __sanitizer_finish_switch_fiber(nullptr, &leaving->stack_bottom, &leaving->stack_bytes);
}

void Fiber::start()
{
  arrive();
  std::exchange(entering->unstarted_body, nullptr)();
}

__attribute__((no_sanitize_address)) void Fiber::switch_to(Fiber &next)
{
  leaving  = this;
  entering = &next;
  if (SET_JUMP(resume_point)) {
    arrive();
    return;
  }
  static void *sanitizer_state;
  if (__sanitizer_start_switch_fiber)
    __sanitizer_start_switch_fiber(&sanitizer_state, entering->stack_bottom, entering->stack_bytes);
  if (!entering->unstarted_body) jump_to(entering->resume_point);

  static ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp   = entering->stack.get();
  context.uc_stack.ss_size = entering->stack_bytes;
  makecontext(&context, start, 0);
  setcontext(&context);
}

} // namespace sellhip::emulator
