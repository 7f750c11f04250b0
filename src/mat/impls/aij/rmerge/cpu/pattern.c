#include "mat/impls/aij/rmerge/cpu/pattern.h"

#include "device/memory.h"
#include "device/pages.h"

#include <string.h>

#if defined(__x86_64__)
  #include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

enum { WORD_BITS = 32, SUMMARY_BITS = 64 };

/* The columns of one row from WORD_BITS * place on. */
typedef struct {
  SellHipIndex place;
  uint32_t     bits;
} Word;

struct SellHipRowMerger {
  SellHipIndex *word_start; /* B, packed */
  Word         *word;
  uint8_t      *b_step, *c_step; /* by row; the latter is the caller's */

  /* The row being merged, all zero between rows. A bit of `summary` stands for a word, and one of `outline` for a word
     of the summary. */
  uint64_t     *outline, *summary;
  uint32_t     *merged;
  size_t        table_bytes;
  SellHipIndex *touched; /* the places in `merged` that are not zero */
};

INLINE int StepFromPreviousRow(const SellHipCsrView *matrix, SellHipIndex row)
{
  const SellHipIndex  length = matrix->row_start[row + 1] - matrix->row_start[row];
  const SellHipIndex *column = matrix->column + matrix->row_start[row];
  SellHipIndex        step;

  if (row == 0 || length == 0 || length != matrix->row_start[row] - matrix->row_start[row - 1]) return OTHER_COLUMNS;
  step = column[0] - column[-length];
  if (step != SAME_COLUMNS && step != NEXT_COLUMNS) return OTHER_COLUMNS;
  for (SellHipIndex k = 1; k < length; k++)
    if (column[k] - column[k - length] != step) return OTHER_COLUMNS;
  return (int)step;
}

static void Pack(const SellHipCsrView *b, SellHipRowMerger *merger)
{
  SellHipIndex last = -1;

  merger->word_start[0] = 0;
  for (SellHipIndex row = 0; row < b->rows; row++) {
    const SellHipIndex end  = b->row_start[row + 1];
    Word               word = {.place = -1};

    for (SellHipIndex k = b->row_start[row]; k < end; k++) {
      const size_t column = (size_t)b->column[k];
      const bool   is_new = (SellHipIndex)(column / WORD_BITS) != word.place;

      last += is_new;
      word.place         = (SellHipIndex)(column / WORD_BITS);
      word.bits          = (word.bits & ((uint32_t)is_new - 1)) | 1u << column % WORD_BITS;
      merger->word[last] = word;
    }
    merger->word_start[row + 1] = last + 1;
    merger->b_step[row]         = (uint8_t)StepFromPreviousRow(b, row);
  }
}

SellHipStatus SellHipRowMergerCreate(const SellHipCsrView *b, uint8_t *c_step, SellHipRowMerger **result)
{
  const size_t      outline = (size_t)b->columns / WORD_BITS / SUMMARY_BITS / SUMMARY_BITS + 1;
  const size_t      summary = outline * SUMMARY_BITS, words = summary * SUMMARY_BITS;
  SellHipRowMerger *merger;
  SellHipStatus     status;

  SellHipTry(SellHipAllocateArray(1, &merger));
  *merger = (SellHipRowMerger){.c_step      = c_step,
                               .table_bytes = (outline + summary) * sizeof(uint64_t) + words * sizeof(uint32_t)};
  status  = SellHipAllocateArray((size_t)b->rows + 1, &merger->word_start);
  if (!status) status = SellHipAllocateArray(b->entries, &merger->word);
  if (!status) status = SellHipAllocateArray(b->rows, &merger->b_step);
  if (!status) status = SellHipAllocateArray(SellHipMin((int64_t)words, b->entries) + 1, &merger->touched);
  if (!status) status = SellHipPagesReserve(merger->table_bytes, (void **)&merger->outline);
  if (status) {
    SellHipRowMergerDestroy(merger);
    return status;
  }
  merger->summary = merger->outline + outline;
  merger->merged  = (uint32_t *)(merger->summary + summary);
  Pack(b, merger);
  *result = merger;
  return SELLHIP_OK;
}

void SellHipRowMergerDestroy(SellHipRowMerger *merger)
{
  if (!merger) return;
  SellHipRelease(merger->word_start);
  SellHipRelease(merger->word);
  SellHipRelease(merger->b_step);
  SellHipRelease(merger->touched);
  SellHipPagesRelease(merger->outline, merger->table_bytes);
  SellHipRelease(merger);
}

/* Returns the number of words touched. No branch depends on the data. */
INLINE SellHipIndex MergeRow(const SellHipRowMerger *merger, const SellHipCsrView *a, SellHipIndex row)
{
  uint32_t *restrict merged      = merger->merged;
  SellHipIndex *restrict touched = merger->touched;
  size_t count                   = 0;

  for (SellHipIndex k = a->row_start[row], end = a->row_start[row + 1]; k < end; k++) {
    const Word *word = merger->word + merger->word_start[a->column[k]];
    const Word *stop = merger->word + merger->word_start[a->column[k] + 1];

    for (; word < stop; word++) {
      const Word     next = *word;
      const uint32_t old  = merged[next.place];

      touched[count] = next.place;
      count += old == 0;
      merged[next.place] = old | next.bits;
    }
  }
  return (SellHipIndex)count;
}

/* A row of C steps as the rows of B do, if they all agree and the row of A names the successor of each. */
INLINE int StepOfProduct(const SellHipRowMerger *merger, const SellHipCsrView *a, SellHipIndex row)
{
  int step = StepFromPreviousRow(a, row);

  if (step != NEXT_COLUMNS) return step;
  step = merger->b_step[a->column[a->row_start[row]]];
  for (SellHipIndex k = a->row_start[row] + 1; k < a->row_start[row + 1]; k++)
    if (merger->b_step[a->column[k]] != step) return OTHER_COLUMNS;
  return step;
}

INLINE void Count(SellHipRowMerger *merger, const SellHipCsrView *a, const SellHipCsrView *b, SellHipIndex *row_start,
                  SellHipProductCounts *counts)
{
  int64_t length = 0;

  *counts      = (SellHipProductCounts){0};
  row_start[0] = 0;
  for (SellHipIndex row = 0; row < a->rows; row++) {
    const SellHipIndex begin = a->row_start[row], end = a->row_start[row + 1];
    int64_t            multiplications = 0;

    for (SellHipIndex k = begin; k < end; k++)
      multiplications += b->row_start[a->column[k] + 1] - b->row_start[a->column[k]];
    merger->c_step[row] = (uint8_t)StepOfProduct(merger, a, row);
    if (end - begin <= 1) length = multiplications;
    else if (merger->c_step[row] == OTHER_COLUMNS) {
      const SellHipIndex words = MergeRow(merger, a, row);

      length = 0;
      for (SellHipIndex i = 0; i < words; i++) {
        length += __builtin_popcount(merger->merged[merger->touched[i]]);
        merger->merged[merger->touched[i]] = 0;
      }
    }
    counts->rows_by[end - begin <= 1 ? SELLHIP_ROW_COPIED : SELLHIP_ROW_ACCUMULATED]++;
    counts->multiplications += multiplications;
    counts->entries += length;
    row_start[row + 1] = (SellHipIndex)SellHipMin(counts->entries, SELLHIP_INDEX_MAX);
  }
}

/* Writes the columns that a word stands for, and returns their end. */
typedef SellHipIndex *Unpack(Word word, SellHipIndex *column);

INLINE SellHipIndex *UnpackBitByBit(Word word, SellHipIndex *column)
{
  for (; word.bits; word.bits &= word.bits - 1) *column++ = word.place * WORD_BITS + __builtin_ctz(word.bits);
  return column;
}

/* The summaries put the touched words in order, at a cost that does not grow with the gaps between them. */
INLINE void UnpackRow(const SellHipRowMerger *merger, SellHipIndex words, Unpack *unpack, SellHipIndex *column)
{
  size_t first = SIZE_MAX, end = 0;

  for (SellHipIndex i = 0; i < words; i++) {
    const size_t place = (size_t)merger->touched[i], group = place / SUMMARY_BITS, region = group / SUMMARY_BITS;

    merger->summary[group] |= UINT64_C(1) << place % SUMMARY_BITS;
    merger->outline[region] |= UINT64_C(1) << group % SUMMARY_BITS;
    first = region < first ? region : first;
    end   = region < end ? end : region + 1;
  }
  for (size_t region = first; region < end; merger->outline[region++] = 0) {
    for (uint64_t groups = merger->outline[region]; groups; groups &= groups - 1) {
      const size_t group = region * SUMMARY_BITS + (size_t)__builtin_ctzll(groups);

      for (uint64_t places = merger->summary[group]; places; places &= places - 1) {
        const size_t place = group * SUMMARY_BITS + (size_t)__builtin_ctzll(places);

        column                = unpack((Word){(SellHipIndex)place, merger->merged[place]}, column);
        merger->merged[place] = 0;
      }
      merger->summary[group] = 0;
    }
  }
}

INLINE void List(const SellHipRowMerger *merger, const SellHipCsrView *a, const SellHipCsrView *b, Unpack *unpack,
                 const SellHipProductOutput *c)
{
  for (SellHipIndex row = 0; row < a->rows; row++) {
    const SellHipIndex length = c->row_start[row + 1] - c->row_start[row], step = merger->c_step[row];

    if (length == 0) continue;
    SellHipIndex *const column = c->column + c->row_start[row];
    if (step != OTHER_COLUMNS) {
      const SellHipIndex *restrict previous = column - length;

      for (SellHipIndex k = 0; k < length; k++) column[k] = previous[k] + step;
    } else if (a->row_start[row + 1] - a->row_start[row] == 1) {
      memcpy(column, b->column + b->row_start[a->column[a->row_start[row]]], (size_t)length * sizeof(*column));
    } else UnpackRow(merger, MergeRow(merger, a, row), unpack, column);
  }
}

#if defined(__x86_64__) && !defined(SELLHIP_INDEX64)
  #define AVX512 __attribute__((target("avx512f,popcnt,bmi,bmi2")))

/* The loop over a word's bits mispredicts its end, and this has none. */
AVX512 INLINE SellHipIndex *UnpackByCompressing(Word word, SellHipIndex *column)
{
  __m512i columns = _mm512_add_epi32(_mm512_set1_epi32(word.place * WORD_BITS),
                                     _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));

  for (int half = 0; half < 2; half++) {
    const __mmask16 bits  = (__mmask16)(word.bits >> 16 * half);
    const int       count = __builtin_popcount(bits);

    _mm512_mask_storeu_epi32(column, (__mmask16)((1u << count) - 1), _mm512_maskz_compress_epi32(bits, columns));
    column += count;
    columns = _mm512_add_epi32(columns, _mm512_set1_epi32(16));
  }
  return column;
}

AVX512 static void Count_AVX512(SellHipRowMerger *merger, const SellHipCsrView *a, const SellHipCsrView *b,
                                SellHipIndex *row_start, SellHipProductCounts *counts)
{
  Count(merger, a, b, row_start, counts);
}

AVX512 static void List_AVX512(const SellHipRowMerger *merger, const SellHipCsrView *a, const SellHipCsrView *b,
                               const SellHipProductOutput *c)
{
  List(merger, a, b, UnpackByCompressing, c);
}
#endif

void SellHipRowMergerCount(SellHipRowMerger *merger, const SellHipCsrView *a, const SellHipCsrView *b,
                           SellHipIndex *row_start, SellHipProductCounts *counts)
{
#if defined(AVX512)
  if (__builtin_cpu_supports("avx512f")) Count_AVX512(merger, a, b, row_start, counts);
  else
#endif
    Count(merger, a, b, row_start, counts);
}

void SellHipRowMergerList(SellHipRowMerger *merger, const SellHipCsrView *a, const SellHipCsrView *b,
                          const SellHipProductOutput *c)
{
#if defined(AVX512)
  if (__builtin_cpu_supports("avx512f")) List_AVX512(merger, a, b, c);
  else
#endif
    List(merger, a, b, UnpackBitByBit, c);
}
