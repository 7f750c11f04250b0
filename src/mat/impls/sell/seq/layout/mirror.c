#include "mat/impls/sell/seq/layout/mirror.h"

#include "device/memory.h"
#include "mat/impls/sell/seq/layout/fill.h"

SellHipStatus SellHipMatMirrorUse(const SellHipMatMirror *mirror, SellHipMatMirrorView *view)
{
  view->sell = mirror->sell;
  SellHipTry(SellHipBufferUse(mirror->row_map, &view->sell.row_map));
  SellHipTry(SellHipBufferUse(mirror->popular, &view->sell.popular));
  SellHipTry(SellHipBufferUse(mirror->slice, &view->sell.slice));
  SellHipTry(SellHipBufferUse(mirror->piece, &view->sell.piece));
  SellHipTry(SellHipBufferUse(mirror->value, &view->sell.value));
  SellHipTry(SellHipBufferUse(mirror->index, &view->sell.index));
  SellHipTry(SellHipBufferUse(mirror->row_start, &view->row_start));
  SellHipTry(SellHipBufferUse(mirror->popular_x, &view->popular_x));
  SellHipTry(SellHipBufferUse(mirror->piece_sum, &view->piece_sum));
  SellHipTry(SellHipBufferUse(mirror->arrivals, &view->arrivals));
  return SellHipBufferUse(mirror->source, &view->source);
}

void SellHipMatMirrorDestroy(SellHipMatMirror *mirror)
{
  SellHipBuffer *const buffers[] = {&mirror->row_map,   &mirror->popular,  &mirror->slice,     &mirror->piece,
                                    &mirror->value,     &mirror->index,    &mirror->row_start, &mirror->popular_x,
                                    &mirror->piece_sum, &mirror->arrivals, &mirror->source};

  for (size_t i = 0; i < sizeof(buffers) / sizeof(*buffers); i++) SellHipBufferRelease(buffers[i]);
  *mirror = (SellHipMatMirror){0};
}

/* `builder` has only what the step reads or writes besides the mirror. */
static SellHipStatus TakeStep(const SellHipMatMirror *mirror, SellHipStep step, SellHipBuilder builder)
{
  const SellHipDevice *device = SellHipDeviceCurrent();
  SellHipMatMirrorView view;

  SellHipTry(SellHipMatMirrorUse(mirror, &view));
  builder.sell          = view.sell;
  builder.csr.row_start = view.row_start;
  builder.source        = view.source;
  builder.wave_log2     = __builtin_ctz((unsigned)device->properties.wave_size);
  return device->backend->sell->take_step(
      &builder, step, step == SELLHIP_STEP_READ_ROW_START ? (int64_t)mirror->rows + 1 : SellHipFillItems(&builder));
}

SellHipStatus SellHipMatMirrorSetValues(SellHipMatMirror *mirror, SellHipBuffer value)
{
  SellHipBuilder builder = {0};

  SellHipTry(SellHipBufferProvide(mirror->stored_values, &mirror->value, &builder.sell.value));
  SellHipTry(SellHipBufferUse(value, &builder.csr.value));
  return TakeStep(mirror, SELLHIP_STEP_FILL_VALUES, builder);
}

SellHipStatus SellHipMatMirrorGetPattern(const SellHipMatMirror *mirror, SellHipCsr **pattern)
{
  const bool     has_all_rows = mirror->sell.rows == mirror->rows;
  SellHipBuilder builder      = {0};

  SellHipTry(SellHipCsrCreate(mirror->rows, mirror->columns, mirror->entries, pattern));
  if (has_all_rows) (*pattern)->row_start = SellHipBufferShare(mirror->row_start);
  SellHipTry(SellHipCsrWrite(*pattern, SELLHIP_CSR_PATTERN, &builder.output));
  if (!has_all_rows) SellHipTry(TakeStep(mirror, SELLHIP_STEP_READ_ROW_START, builder));
  return TakeStep(mirror, SELLHIP_STEP_READ_COLUMNS, builder);
}

SellHipStatus SellHipMatMirrorGetValues(const SellHipMatMirror *mirror, SellHipBuffer *value)
{
  SellHipBuilder builder = {0};

  SellHipTry(SellHipBufferProvide(mirror->entries, value, &builder.output.value));
  return TakeStep(mirror, SELLHIP_STEP_READ_VALUES, builder);
}

SellHipStatus SellHipMatMirrorGetSingleValues(const SellHipMatMirror *mirror, SellHipBuffer *single)
{
  SellHipBuilder builder = {0};

  SellHipTry(SellHipBufferProvide((size_t)mirror->entries * SELLHIP_SCALAR_PARTS, single, &builder.single));
  return TakeStep(mirror, SELLHIP_STEP_READ_VALUES, builder);
}

SellHipStatus SellHipMatMirrorGetDiagonal(const SellHipMatMirror *mirror, SellHipScalar *diagonal)
{
  SellHipTry(SellHipZero(diagonal, (size_t)mirror->rows * sizeof(*diagonal)));
  return TakeStep(mirror, SELLHIP_STEP_READ_DIAGONAL, (SellHipBuilder){.output.value = diagonal});
}
