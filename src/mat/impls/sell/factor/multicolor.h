/* The ordering `multicolor`: nodes are coloured so that no entry joins two of one colour, and are listed colour by colour.
   A triangle then has no more levels than there are colours. */
#pragma once

#include "sys/sellhipimpl.h"

PETSC_INTERN PetscErrorCode MatOrderingRegisterMulticolor_SellHip(void);
/* For a square pattern on the host. Without `starts_node` the nodes are the blocks, or with a block size of 1 the runs of
   identical rows. */
PETSC_INTERN PetscErrorCode SellHipOrderByColor(const SellHipCsrView *pattern, PetscInt block_size,
                                                const bool starts_node[], IS *order);
