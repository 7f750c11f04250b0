/* How a matrix is laid out and multiplied. A user's settings leave 0 for whatever the matrix's statistics should
   decide; a plan is the same with everything decided. */
#pragma once

enum {
  SELLHIP_KERNEL_THREAD_PER_ROW  = 1, /* and each of the next five has twice as many */
  SELLHIP_KERNEL_WAVE_PER_SLICE  = 7,
  SELLHIP_KERNEL_EQUAL_CHUNKS    = 8,
  SELLHIP_KERNEL_BLOCK_PER_SLICE = 9
};

enum { SELLHIP_COLUMNS_NATURAL = 1, SELLHIP_COLUMNS_POPULAR_FIRST };

enum { SELLHIP_CPU_PORTABLE = 1, SELLHIP_CPU_AVX2, SELLHIP_CPU_AVX512 };

/* The CPU's kernels take a multiple of this many rows at a time. */
enum { SELLHIP_CPU_LANES = 8 };

typedef struct {
  int slice_height;
  int sort_window;     /* 1 for no sorting */
  int max_slice_width; /* longer rows are cut into pieces */
  int column_order;

  int kernel, waves_per_block;
  int passes; /* how many times a block of kernels 1 to 7 moves on to the next rows */
  int chunk_size, chunks_per_block;
  int cpu_kernel;

  int autotune;
} SellHipSettings;
