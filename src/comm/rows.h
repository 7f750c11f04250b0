/* Sends sparse rows along the routes of comm/routes.h: their pattern once, and then their values alone. As in
   comm/halo.h, the calls are collective, and a rank whose `status` is a failure takes part. */
#pragma once

#include "comm/routes.h"
#include "csr/csr.h"

typedef struct {
  const SellHipRoutes *routes;
  PetscBool            to_owners;
  PetscInt            *sent_start, *received_start; /* of the messages, in entries */
  SellHipCsr          *arrived;                     /* a row for each item, in the order of the senders */
} SellHipRowExchange;

/* `outgoing` has a row for each item that leaves. Set the routes and the direction first, and the rest to zero. */
PETSC_INTERN PetscErrorCode SellHipRowsSendPattern(SellHipRowExchange *exchange, const SellHipCsr *outgoing,
                                                   SellHipStatus *status);
PETSC_INTERN PetscErrorCode SellHipRowsSendValues(SellHipRowExchange *exchange, const SellHipCsr *outgoing,
                                                  SellHipStatus *status);
PETSC_INTERN PetscErrorCode SellHipRowsDestroy(SellHipRowExchange *exchange);
