#include "device/buffer.h"

#include "device/bulk.h"
#include "device/memory.h"

#include <stdlib.h>
#include <string.h>

struct SellHipBufferData {
  void *memory;
  int   references;
  bool  is_borrowed; /* from the host, on the cpu device */
};

static SellHipStatus NewBuffer(void *memory, bool is_borrowed, SellHipBuffer *buffer)
{
  *buffer = malloc(sizeof(**buffer));
  if (!*buffer) return SellHipFail(SELLHIP_OUT_OF_MEMORY, "The host is out of memory");
  **buffer = (struct SellHipBufferData){.memory = memory, .references = 1, .is_borrowed = is_borrowed};
  return SELLHIP_OK;
}

SellHipStatus SellHipBufferCreate(size_t bytes, SellHipBuffer *buffer, void *address)
{
  void         *memory;
  SellHipStatus status = SellHipAllocate(bytes, &memory);

  *buffer = NULL;
  if (memory && (status = NewBuffer(memory, false, buffer))) SellHipRelease(memory);
  if (!status && address) memcpy(address, &memory, sizeof(memory));
  return status;
}

SellHipStatus SellHipBufferCreateCopy(const void *host, size_t bytes, SellHipBuffer *buffer)
{
  SellHipStatus status = SellHipBufferCreate(bytes, buffer, NULL);

  if (!status) status = SellHipBufferFromHost(host, bytes, buffer);
  if (status) SellHipBufferRelease(buffer);
  return status;
}

SellHipStatus SellHipBufferUse(SellHipBuffer buffer, void *address)
{
  void *const none = NULL;

  if (buffer && !buffer->is_borrowed) SellHipTry(SellHipUnspill(&buffer->memory));
  memcpy(address, buffer ? &buffer->memory : &none, sizeof(none));
  return SELLHIP_OK;
}

SellHipBuffer SellHipBufferShare(SellHipBuffer buffer)
{
  if (buffer) buffer->references++;
  return buffer;
}

void SellHipBufferRelease(SellHipBuffer *buffer)
{
  if (*buffer && --(*buffer)->references == 0) {
    if (!(*buffer)->is_borrowed) SellHipRelease((*buffer)->memory);
    free(*buffer);
  }
  *buffer = NULL;
}

SellHipStatus SellHipBufferForHost(void *host, size_t bytes, SellHipBuffer *buffer)
{
  SellHipBufferFollow(*buffer, host);
  if (*buffer || !bytes) return SELLHIP_OK;
  return SellHipDeviceIsHost() ? NewBuffer(host, true, buffer) : SellHipBufferCreate(bytes, buffer, NULL);
}

SellHipStatus SellHipBufferFromHost(const void *host, size_t bytes, SellHipBuffer *buffer)
{
  void *memory = NULL;

  SellHipTry(SellHipBufferForHost((void *)host, bytes, buffer));
  SellHipTry(SellHipBufferUse(*buffer, &memory));
  return memory == host ? SELLHIP_OK : SellHipBulkUpload(memory, host, bytes);
}

SellHipStatus SellHipBufferToHost(SellHipBuffer buffer, size_t bytes, void *host)
{
  void *memory = NULL;

  SellHipTry(SellHipBufferUse(buffer, &memory));
  return memory == host ? SELLHIP_OK : SellHipBulkDownload(host, memory, bytes);
}

void SellHipBufferFollow(SellHipBuffer buffer, const void *host)
{
  if (buffer && buffer->is_borrowed) buffer->memory = (void *)host;
}
