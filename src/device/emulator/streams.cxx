// Streams, events and graphs, run in the order that is worst for a program that lacks a wait. The default stream runs
// its work at once. All others are one queue, which runs only as far as something waits for it; its operations fail if
// they could have overtaken work that they conflict with. A download reaches the host when the host waits for it.
#include "device/emulator/streams.h"

#include <deque>
#include <utility>

using namespace sellhip::emulator;

namespace {

// How many operations of the default stream and of the queue are certain to be done.
struct Clock {
  uint64_t prompt, queued;

  void advance_to(const Clock &other) { *this = {max(prompt, other.prompt), max(queued, other.queued)}; }
  bool has_reached(const Clock &other) const { return prompt >= other.prompt && queued >= other.queued; }
};

struct Delivery {
  Clock             due;
  char             *host;
  std::vector<char> bytes;
};

struct LastAccess {
  uint64_t use, write; // by the default stream's count
};

Clock host_clock, prompt_clock, queue_clock;
Clock running; // when the operation that runs is done

std::deque<Operation>              queue;
std::deque<Delivery>               deliveries;
std::map<const void *, LastAccess> last_accesses; // by the address at which they start

struct {
  hipStream_t            stream; // null while there is no capture
  std::vector<Operation> operations;
  bool                   is_spoilt;
} capture;

Clock &clock_of(hipStream_t stream)
{
  return stream ? queue_clock : prompt_clock;
}

const char *end_of(const Access &access)
{
  return static_cast<const char *>(access.address) + access.bytes;
}

template <class Condition>
void deliver_if(Condition condition)
{
  for (auto delivery = deliveries.begin(); delivery != deliveries.end();) {
    if (condition(*delivery)) {
      std::memcpy(delivery->host, delivery->bytes.data(), delivery->bytes.size());
      delivery = deliveries.erase(delivery);
    } else ++delivery;
  }
}

// The device sees its own downloads without the host's wait.
void deliver_within(const Access &access)
{
  deliver_if([&](const Delivery &delivery) {
    return delivery.host < end_of(access) && access.address < delivery.host + delivery.bytes.size();
  });
}

hipError_t run(const Operation &operation, Clock done)
{
  for (const Access &access : operation.accesses) deliver_within(access);
  running = done;
  return operation.run();
}

hipError_t run_queue_until(uint64_t count)
{
  hipError_t error = hipSuccess;
  for (uint64_t done = queue_clock.queued - queue.size(); done < count; queue.pop_front())
    error = max(error, run(queue.front(), {0, ++done}));
  return error;
}

bool could_overtake_work(const Access &access)
{
  const auto end = last_accesses.lower_bound(end_of(access));
  for (auto last = last_accesses.lower_bound(access.address); last != end; ++last)
    if ((access.writes ? last->second.use : last->second.write) > queue_clock.prompt) return true;
  return false;
}

hipError_t enqueue(const Operation &operation)
{
  queue_clock.advance_to(host_clock);
  for (const Access &access : operation.accesses)
    if (could_overtake_work(access)) return hipErrorMissingWait;
  queue.push_back(operation);
  queue_clock.queued++;
  return hipSuccess;
}

hipError_t run_at_once(const Operation &operation)
{
  const uint64_t number = ++prompt_clock.prompt;
  for (const Access &access : operation.accesses) {
    LastAccess &last = last_accesses[access.address];
    last             = {number, access.writes ? number : last.write};
  }
  return run(operation, {number, 0});
}

hipError_t wait_on_host(Clock clock)
{
  if (const hipError_t error = admit_outside_capture()) return error;
  const hipError_t error = run_queue_until(clock.queued);
  host_clock.advance_to(clock);
  deliver_if([](const Delivery &delivery) { return host_clock.has_reached(delivery.due); });
  return error;
}

} // namespace

struct EmulatedStream {};
struct EmulatedEvent {
  Clock clock;
};
struct EmulatedGraph {
  std::vector<Operation> operations;
};

namespace sellhip::emulator {

hipError_t submit(hipStream_t stream, const Operation &operation)
{
  if (!has_selected_device) return hipErrorInvalidDevice;
  if (!capture.stream) return stream ? enqueue(operation) : run_at_once(operation);
  if (stream != capture.stream) return admit_outside_capture();
  capture.operations.push_back(operation);
  return hipSuccess;
}

hipError_t admit_outside_capture()
{
  if (!has_selected_device) return hipErrorInvalidDevice;
  if (!capture.stream) return hipSuccess;
  capture.is_spoilt = true;
  return hipErrorStreamCaptureUnsupported;
}

void deliver_after_wait(void *host, const void *device, size_t bytes)
{
  const char *first = static_cast<const char *>(device);
  deliveries.push_back({running, static_cast<char *>(host), {first, first + bytes}});
}

void note_allocation(const void *memory)
{
  last_accesses[memory] = {prompt_clock.prompt, 0};
}

void note_release(const void *memory, size_t bytes)
{
  const Access all = {memory, bytes, true};
  deliver_within(all);
  last_accesses.erase(last_accesses.lower_bound(memory), last_accesses.upper_bound(end_of(all)));
}

} // namespace sellhip::emulator

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned)
{
  if (const hipError_t error = admit_outside_capture()) return error;
  *stream = new EmulatedStream;
  return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream)
{
  delete stream;
  return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream)
{
  return wait_on_host(clock_of(stream));
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned)
{
  if (const hipError_t error = admit_outside_capture()) return error;
  clock_of(stream).advance_to(event->clock);
  return stream ? hipSuccess : run_queue_until(event->clock.queued);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned)
{
  if (!has_selected_device) return hipErrorInvalidDevice;
  *event = new EmulatedEvent{};
  return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event)
{
  delete event;
  return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream)
{
  if (const hipError_t error = admit_outside_capture()) return error;
  event->clock = clock_of(stream);
  return hipSuccess;
}

hipError_t hipEventSynchronize(hipEvent_t event)
{
  return wait_on_host(event->clock);
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode)
{
  if (const hipError_t error = admit_outside_capture()) return error;
  if (!stream) return hipErrorStreamCaptureUnsupported;
  capture = {stream, {}, false};
  return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph)
{
  const auto ended = std::exchange(capture, {});
  if (ended.is_spoilt || ended.stream != stream) return hipErrorStreamCaptureUnsupported;
  *graph = new EmulatedGraph{ended.operations};
  return hipSuccess;
}

hipError_t hipGraphGetNodes(hipGraph_t graph, std::nullptr_t, size_t *count)
{
  *count = graph->operations.size();
  return hipSuccess;
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph, unsigned long long)
{
  *executable = new EmulatedGraph(*graph);
  return hipSuccess;
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream)
{
  for (const Operation &operation : executable->operations)
    if (const hipError_t error = submit(stream, operation)) return error;
  return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph)
{
  delete graph;
  return hipSuccess;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable)
{
  return hipGraphDestroy(executable);
}
