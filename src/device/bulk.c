#include "device/bulk.h"

#include "device/cores.h"
#include "device/device.h"
#include "device/pages.h"
#include "device/stream.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__SSE2__)
  #include <emmintrin.h>
#endif

/* A slot holds one piece, of a huge page at most. Each thread has several, so that some can be on the bus while it
   copies another, and so that a slot has left its core's cache when the device writes to it again, which is slow
   otherwise. */
enum { LARGEST_PIECE = 2 << 20, SLOTS_PER_THREAD = 4 };
/* Below these, waking the threads costs more than they save. */
enum { LEAST_PIECE = 128 << 10, LEAST_HEAD_START = 128 << 10, LEAST_UPLOAD = 512 << 10, LEAST_DOWNLOAD = 8 << 20 };
enum { CACHE_LINE = 64, PAGE = 4096, PAGES_AT_ONCE = 4 };
enum { LEAST_TERMS_PER_THREAD = 1 << 19 };

static int          thread_count;
static char        *slots;
static SellHipEvent arrival; /* of the pieces that were started last */

typedef struct {
  _Atomic int64_t next; /* the first of its pieces that it has not copied; they are thread_count apart */
} Copier;

typedef struct {
  char           *host, *device;
  size_t          bytes;
  int64_t         pieces, piece_bytes;
  bool            upward;
  _Atomic int64_t moved; /* the pieces that have crossed the bus */
  atomic_bool     has_failed;
  int             copier_count; /* that have been started */
  Copier          copiers[SELLHIP_MAX_COPY_THREADS];
} Transfer;

static Transfer current; /* which has the slots */

int SellHipBulkSpareThreads(int ranks)
{
  return (int)SellHipMin(SellHipCoresSpare(ranks), SELLHIP_MAX_COPY_THREADS);
}

static int SlotCount(void)
{
  return SLOTS_PER_THREAD * thread_count;
}

static size_t RingBytes(void)
{
  return (size_t)SlotCount() * LARGEST_PIECE;
}

static void FreeRing(void)
{
  SellHipEventDestroy(&arrival);
  SellHipPagesRelease(slots, RingBytes());
  slots = NULL;
}

/* Huge pages are quicker to pin. After a fork() an older Linux would give us new pages, and leave the GPU the old. */
static SellHipStatus CreateRing(void)
{
  SellHipTry(SellHipEventCreate(&arrival));
  SellHipTry(SellHipPagesAllocate(RingBytes(), (void **)&slots));
  if (madvise(slots, RingBytes(), MADV_DONTFORK))
    return SellHipFail(SELLHIP_UNAVAILABLE, "The system cannot keep pages from a child process");
  return SellHipDeviceRuntime()->pin(slots, RingBytes());
}

/* Pinning takes longer than a small matrix's upload, so it is part of opening. */
SellHipStatus SellHipBulkSetThreads(int threads)
{
  SellHipStatus status;

  SellHipBulkRelease();
  SellHipHelpersSetCount(threads);
  thread_count = threads;
  status       = threads >= 2 ? CreateRing() : SELLHIP_OK;
  if (status) FreeRing();
  return status;
}

void SellHipBulkRelease(void)
{
  if (slots) (void)SellHipDeviceCurrent()->backend->runtime->unpin(slots);
  FreeRing();
  SellHipHelpersSetCount(0);
}

/* A small array is spread over all threads, and its pieces lie side by side at the ring's start. */
static int64_t PieceBytes(size_t bytes)
{
  int64_t piece_bytes = LARGEST_PIECE;

  while (piece_bytes > LEAST_PIECE && piece_bytes * thread_count > (int64_t)bytes) piece_bytes /= 2;
  return piece_bytes;
}

static char *SlotOf(const Transfer *transfer, int64_t piece)
{
  return slots + piece % SlotCount() * transfer->piece_bytes;
}

static size_t BytesOf(const Transfer *transfer, int64_t piece)
{
  return (size_t)SellHipMin(transfer->piece_bytes, (int64_t)transfer->bytes - piece * transfer->piece_bytes);
}

/* Waits until `counter` has passed `piece`, and returns whether the transfer goes on. */
static bool Await(const Transfer *transfer, const _Atomic int64_t *counter, int64_t piece)
{
  while (*counter <= piece && !transfer->has_failed) sched_yield();
  return !transfer->has_failed;
}

#if defined(__SSE2__)
static void StreamLine(char *to, const char *from)
{
  __builtin_prefetch(from + 4 * CACHE_LINE);
  #pragma GCC unroll 4
  for (size_t i = 0; i < CACHE_LINE; i += sizeof(__m128i))
    _mm_stream_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
}
#endif

/* A piece is too short for memcpy() to write past the caches, which saves reading the target first. The processor
   prefetches within each page, so reading several in turn keeps more loads under way. */
static void Stream(char *to, const char *from, size_t bytes)
{
  size_t done = 0;

#if defined(__SSE2__)
  done = (size_t)SellHipMin((int64_t)(-(uintptr_t)to % CACHE_LINE), (int64_t)bytes);
  memcpy(to, from, done);
  for (; done + PAGES_AT_ONCE * PAGE <= bytes; done += PAGES_AT_ONCE * PAGE) {
    for (size_t line = done; line < done + PAGE; line += CACHE_LINE) {
      for (size_t page = 0; page < PAGES_AT_ONCE; page++)
        StreamLine(to + line + page * PAGE, from + line + page * PAGE);
    }
  }
  _mm_sfence();
#endif
  memcpy(to + done, from + done, bytes - done);
}

static void CopyPieces(void *context)
{
  Copier         *copier   = context;
  const Transfer *transfer = &current;

  for (int64_t piece = copier->next; piece < transfer->pieces; piece += thread_count) {
    char *const host = transfer->host + piece * transfer->piece_bytes, *const slot = SlotOf(transfer, piece);

    if (!Await(transfer, &transfer->moved, transfer->upward ? piece - SlotCount() : piece)) break;
    Stream(transfer->upward ? slot : host, transfer->upward ? host : slot, BytesOf(transfer, piece));
    copier->next = piece + thread_count;
  }
}

/* The piece that a thread must have copied before this one can cross the bus. */
static int64_t PrerequisiteOf(const Transfer *transfer, int64_t piece)
{
  return transfer->upward ? piece : piece - SlotCount();
}

static bool IsReady(const Transfer *transfer, int64_t piece)
{
  return transfer->copiers[piece % thread_count].next > PrerequisiteOf(transfer, piece);
}

/* Ready pieces cross the bus together, up to two huge pages. Sets `end` to the first that has not been started. */
static SellHipStatus StartPieces(const Transfer *transfer, int64_t first, int64_t *end)
{
  const SellHipRuntime *runtime = SellHipDeviceRuntime();
  char *const           device  = transfer->device + first * transfer->piece_bytes;
  char *const           slot    = SlotOf(transfer, first);
  size_t                bytes   = BytesOf(transfer, first);

  *end = first + 1;
  while (bytes < 2 * LARGEST_PIECE && *end < transfer->pieces && *end % SlotCount() && IsReady(transfer, *end))
    bytes += BytesOf(transfer, (*end)++);
  return transfer->upward ? runtime->start_transfer(SELLHIP_WORK_STREAM, SELLHIP_TO_DEVICE, device, slot, bytes)
                          : runtime->start_transfer(SELLHIP_WORK_STREAM, SELLHIP_TO_HOST, slot, device, bytes);
}

/* Each transfer is queued while the one before it runs, so that the bus has no pause. */
static SellHipStatus MovePieces(Transfer *transfer)
{
  for (int64_t first = 0, end; first < transfer->pieces; first = end) {
    if (!IsReady(transfer, first)) {
      SellHipTry(SellHipSynchronize());
      transfer->moved = first;
      Await(transfer, &transfer->copiers[first % thread_count].next, PrerequisiteOf(transfer, first));
    }
    SellHipTry(StartPieces(transfer, first, &end));
    if (transfer->moved < first) SellHipTry(SellHipEventWait(arrival));
    transfer->moved = first;
    SellHipTry(SellHipEventRecord(arrival, SELLHIP_WORK_STREAM));
  }
  SellHipTry(SellHipSynchronize());
  transfer->moved = transfer->pieces;
  return SELLHIP_OK;
}

void SellHipBulkStop(void)
{
  current.has_failed = current.moved < current.pieces;
  SellHipHelpersWait();
  current.copier_count = 0;
}

/* Returns false if the driver must do the work. */
static bool StartCopiers(const void *host, size_t bytes, bool upward, size_t least_bytes)
{
  if (!slots || bytes < least_bytes) return false;
  SellHipBulkStop();
  current        = (Transfer){.host = (char *)host, .bytes = bytes, .piece_bytes = PieceBytes(bytes), .upward = upward};
  current.pieces = SellHipCeilDiv((int64_t)bytes, current.piece_bytes);
  for (; current.copier_count < SellHipMin(thread_count, current.pieces); current.copier_count++) {
    Copier *const copier = &current.copiers[current.copier_count];

    copier->next = current.copier_count;
    if (!SellHipHelperStart(CopyPieces, copier)) {
      SellHipBulkStop();
      return false;
    }
  }
  return true;
}

static SellHipStatus Finish(const void *device)
{
  const SellHipDirection direction = current.upward ? SELLHIP_TO_DEVICE : SELLHIP_TO_HOST;
  SellHipStatus          status;

  current.device = (char *)device;
  SellHipBeginTransfer(direction);
  status = SellHipEndTransfer(direction, current.bytes, MovePieces(&current));
  SellHipBulkStop();
  return status;
}

void SellHipBulkGiveHeadStart(const void *from, size_t bytes)
{
  (void)StartCopiers(from, bytes, true, LEAST_HEAD_START);
}

SellHipStatus SellHipBulkUpload(void *to, const void *from, size_t bytes)
{
  const bool has_started = current.copier_count && current.host == from && current.bytes == bytes;

  if (has_started || StartCopiers(from, bytes, true, LEAST_UPLOAD)) return Finish(to);
  return SellHipUpload(to, from, bytes);
}

SellHipStatus SellHipBulkDownload(void *to, const void *from, size_t bytes)
{
  return StartCopiers(to, bytes, false, LEAST_DOWNLOAD) ? Finish(from) : SellHipDownload(to, from, bytes);
}

typedef struct {
  SellHipSumTerms *sum_terms;
  const void      *data;
  int64_t          first, end;
  uint64_t         sum;
} Share;

static void SumShare(void *context)
{
  Share *share = context;

  share->sum = share->sum_terms(share->data, share->first, share->end);
}

uint64_t SellHipBulkSum(SellHipSumTerms *sum_terms, const void *data, int64_t count)
{
  const int helpers = (int)SellHipMin(thread_count, count / LEAST_TERMS_PER_THREAD);
  Share     shares[SELLHIP_MAX_COPY_THREADS + 1];
  uint64_t  sum = 0;

  if (!helpers) return sum_terms(data, 0, count);
  SellHipBulkStop();
  for (int i = 0; i <= helpers; i++) {
    shares[i] = (Share){.sum_terms = sum_terms,
                        .data      = data,
                        .first     = count * i / (helpers + 1),
                        .end       = count * (i + 1) / (helpers + 1)};
    if (i == helpers || !SellHipHelperStart(SumShare, &shares[i])) SumShare(&shares[i]);
  }
  SellHipHelpersWait();
  for (int i = 0; i <= helpers; i++) sum += shares[i].sum;
  return sum;
}
