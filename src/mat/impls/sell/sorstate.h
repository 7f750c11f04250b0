/* What a sequential matrix keeps for SOR in one ordering. */
#pragma once

#include "csr/csr.h"
#include "smooth/relax.h"

/* It starts as zeros. */
typedef struct {
  uint64_t     pattern_id, values_id; /* of the copies that it was made from */
  SellHipIndex inodes;                /* how many PETSc had then */
  const char  *host_reason;           /* why there is no `device` */
  const char  *latest_host_reason;    /* why the latest call ran on the host, if it did */

  const SellHipRelaxKernels *kernels;
  SellHipRelaxation         *device;
  SellHipSweepShape          shape;
  SellHipRelaxationReport    report;
  SellHipCsr                *matrix; /* while a mirror may yet be made from it */
} SellHipSor;

static inline void SellHipSorDestroy(SellHipSor *sor)
{
  if (sor->device) sor->kernels->destroy(sor->device);
  SellHipCsrRelease(&sor->matrix);
  *sor = (SellHipSor){0};
}
