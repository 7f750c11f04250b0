/* The frame of sellhip-bench. A mode measures each contender on one input and adds the results; the frame chooses the
   contenders, keeps time, and prints and saves the table. */
#pragma once

#include "bench/input/input.h"
#include "bench/input/memory.h"
#include "bench/vendor/vendor.h"

#include <sellhip.h>

enum { BENCH_MAX_COLUMNS = 10, BENCH_MAX_CONTENDERS = 64, BENCH_TEXT_SIZE = 512 };

typedef struct Bench Bench;

typedef struct {
  const char *name;
  const char *device;    /* a peer's: "cpu", "hip" or "cuda" */
  MatType     type;      /* NULL for one that calls the vendor's library itself, on one rank */
  const char *options;   /* in force while it is measured */
  int         algorithm; /* for the mode's own use */
  PetscBool   is_ours;
  PetscBool (*is_built)(void); /* NULL for a peer that needs only its device and type */
} Contender;

typedef struct {
  const char *title, *csv_name;
  int         decimals;    /* -1 for an exponent */
  PetscBool   is_compared; /* a time or a size, of which the summary gives ratios */
} Column;

typedef struct {
  double    values[BENCH_MAX_COLUMNS]; /* by the mode's columns; NAN for none, and for all if it was skipped */
  char      note[BENCH_TEXT_SIZE];     /* the kernel that ran, or why nothing did */
  PetscBool is_wrong;
} Result;

/* Lists end in an element of zeros. */
typedef struct {
  const char        *name;
  const Column      *columns; /* the first is the time in milliseconds by which contenders are ranked */
  const Contender   *peers;
  const char *const *gpu_set, *const *cpu_set; /* what the input `standard` stands for */
  const char *warm_up_input;                   /* a tiny one, run unseen, on which libraries start up */
  /* Fills bench->results, as a rule through BenchMeasureEach(). */
  PetscErrorCode (*run)(Bench *bench, const char input[]);
} Mode;

extern const Mode        spmv_mode, transpose_mode, solve_mode, spgemm_mode, product_mode, gamg_mode;
extern const Mode        amg_mode, spmm_mode, gemm_mode, contract_mode;
extern const char *const spmv_gpu_set[], *const spmv_cpu_set[];

typedef struct {
  const char *input;
  Result     *results; /* by contender */
} Case;

struct Bench {
  const Mode   *mode;
  const char   *device;
  const Vendor *vendor;                   /* NULL without a GPU */
  PetscMPIInt   rank, ranks, other_ranks; /* the last, on this machine */
  PetscBool     is_warming_up;

  Contender contenders[BENCH_MAX_CONTENDERS]; /* the peers, and then ours */
  int       contender_count;
  char      variants[4096], variant_names[BENCH_MAX_CONTENDERS][24];

  char      folder[PETSC_MAX_PATH_LEN];
  PetscReal seconds;   /* for the batches of one timing */
  PetscReal copy_rate; /* GB/s; 0 until it is known */
  int       lock;      /* a file descriptor, or -1 */

  FILE   *csv;
  Case   *cases;
  int     case_count;
  Result *results; /* of the input in hand */
};

/* run.c. The caller has set `mode` and `variants`, and zeroed the rest. */
PetscErrorCode BenchRun(Bench *bench, int count, char *const arguments[], int *wrong_results);

/* contenders.c */
typedef PetscErrorCode MeasureFunction(Bench *bench, const Contender *contender, void *context, Result *result);

PetscErrorCode BenchChooseContenders(Bench *bench, const char peers[]);
/* Calls `measure` for each contender, with that contender's options in force and no other's. */
PetscErrorCode BenchMeasureEach(Bench *bench, MeasureFunction *measure, void *context);

/* matrices.c */
/* The least that a mode's contender holds on all ranks together, as measured on the cpu device. */
typedef struct {
  double matrices, row_vectors, column_vectors;
} Footprint;

/* CsrLoad(), printing the size. */
PetscErrorCode BenchLoad(const Bench *bench, const char input[], Footprint footprint, Csr *csr);
/* The same for a mode that takes only square matrices. */
PetscErrorCode BenchLoadSquare(const Bench *bench, const char input[], Footprint footprint, Csr *csr);
/* The same arrays, as the kernels take them. */
SellHipCsrView CsrView(const Csr *csr);
/* An assembled matrix of the contender's type, which may share the arrays of `csr`. One that would not fit is NULL,
   and `result` says why. */
PetscErrorCode BenchCreateMat(const Bench *bench, const Contender *contender, const Csr *csr, Result *result, Mat *A);
/* Gives an AIJ matrix new values where a program would, on the host. */
PetscErrorCode BenchScaleOnHost(Mat A, PetscReal factor);
/* Notes the kernel and layout that MatView() names. */
PetscErrorCode BenchNoteKernel(Mat A, Result *result);
/* Sets a vector from all of its values, and has them reach the device. */
PetscErrorCode BenchSetVec(Vec vector, const PetscScalar values[]);
/* Gives every rank all of a vector's values. */
PetscErrorCode BenchGetVec(Vec vector, PetscScalar values[]);

/* device.c */
PetscErrorCode BenchOpenDevice(Bench *bench);
/* Waits for all work on the device, ours and the peers'. */
PetscErrorCode BenchWait(const Bench *bench);
/* In GB/s, counting bytes read and bytes written. Measured once. */
PetscErrorCode BenchGetCopyRate(Bench *bench, double *rate);

#define VendorCall(bench, ...) \
  PetscCheck((__VA_ARGS__) == SELLHIP_OK, PETSC_COMM_SELF, PETSC_ERR_GPU, "%s", (bench)->vendor->last_failure())

/* timing.c */
/* Runs that share a device take turns through the -lock file. Timings inside one turn wait for it only once. */
PetscErrorCode BenchBeginTurn(const Bench *bench);
PetscErrorCode BenchEndTurn(const Bench *bench);

typedef PetscErrorCode Work(void *context);

/* These two are collective, take a turn, wait for the device, and give the slowest rank's time. */
PetscErrorCode BenchTimeOnce(const Bench *bench, Work *work, void *context, double *milliseconds);
/* The time of one call: the median over several batches, after a warm-up. */
PetscErrorCode BenchTime(const Bench *bench, Work *work, void *context, double *milliseconds);

/* report.c */
PetscErrorCode BenchOpenCsv(Bench *bench, const char path[]);
void           BenchShowProgress(const Bench *bench, const char activity[]);
PetscErrorCode BenchReportCase(const Bench *bench, const Case *measured);
PetscErrorCode BenchReportSummary(const Bench *bench);
