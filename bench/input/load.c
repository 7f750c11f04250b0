/* Turns a name on the command line into a matrix. */
#include "bench/input/input.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  char   path[PETSC_MAX_PATH_LEN]; /* or a generator's name */
  double tiled_entries;            /* 0 for a matrix as it is */
} Source;

static PetscBool Find(const char name[], int length, const char folder[], Source *source)
{
  static const char *const endings[] = {"", ".mtx", ".mtx.gz"};

  snprintf(source->path, sizeof(source->path), "%.*s", length, name);
  if (!access(source->path, F_OK) || IsGeneratorName(source->path)) return PETSC_TRUE;
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(endings); i++) {
    snprintf(source->path, sizeof(source->path), "%s/%.*s%s", folder, length, name, endings[i]);
    if (!access(source->path, F_OK)) return PETSC_TRUE;
  }
  return PETSC_FALSE;
}

/* A file keeps its name even if that ends as NAME×ENTRIES does. */
static PetscBool Resolve(const char name[], const char folder[], Source *source)
{
  static const char *const signs[] = {"x", "×"};

  source->tiled_entries = 0;
  if (!IsGeneratorName(name) && Find(name, (int)strlen(name), folder, source)) return PETSC_TRUE;
  for (const char *at = name; *at; at++) {
    for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(signs); i++) {
      const size_t length = strlen(signs[i]);
      char        *end;

      if (strncmp(at, signs[i], length) != 0 || !isdigit((unsigned char)at[length])) continue;
      source->tiled_entries = strtod(at + length, &end);
      if (!*end && source->tiled_entries > 0 && Find(name, (int)(at - name), folder, source)) return PETSC_TRUE;
    }
  }
  source->tiled_entries = 0;
  return Find(name, (int)strlen(name), folder, source);
}

PetscBool CsrFileIsMissing(const char name[], const char folder[])
{
  Source source;

  return (PetscBool)!Resolve(name, folder, &source);
}

PetscErrorCode CsrLoad(const char name[], const char folder[], const Demand *demand, Csr *csr)
{
  Source source;

  PetscFunctionBeginUser;
  CheckInput(Resolve(name, folder, &source),
             "%s: no such file, here or in the -matrices folder \"%s\"; the generators are grid:N:DIM:BOX:DOF, "
             "band:N:LO:HI:W, rmat:S:D, diffusion:N:EPS:DECADES, mesh:N and elasticity:N",
             name, folder);
  if (IsGeneratorName(source.path)) PetscCall(CsrGenerate(source.path, demand, csr));
  else if (IsPetscBinaryMatrix(source.path)) PetscCall(CsrReadPetscBinary(source.path, demand, csr));
  else PetscCall(CsrReadMatrixMarket(source.path, demand, csr));
  if (source.tiled_entries > 0) {
    Csr                  tile    = *csr;
    const PetscErrorCode outcome = CsrTile(name, &tile, source.tiled_entries, demand, csr);

    PetscCall(CsrDestroy(&tile));
    PetscCall(outcome);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
