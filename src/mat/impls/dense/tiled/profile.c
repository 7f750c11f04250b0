#include "mat/impls/dense/tiled/profile.h"

#include "mat/impls/dense/plan.h"
#include "mat/impls/dense/rules.h"

#include <stdio.h>
#include <string.h>

static const char *const fetch_names[] = {"shared", "strided", "contiguous"};

static bool TileAlike(const SellHipProfile *a, const SellHipProfile *b)
{
  return a->vector == b->vector && a->waves_m == b->waves_m && a->waves_n == b->waves_n && a->waves_k == b->waves_k &&
         a->tile_m == b->tile_m && a->tile_n == b->tile_n && a->tile_k == b->tile_k && a->depth == b->depth &&
         a->stages == b->stages && a->fetch_a == b->fetch_a && a->fetch_b == b->fetch_b;
}

static bool ParseFetch(const char text[], SellHipFetch *fetch)
{
  for (*fetch = SELLHIP_FETCH_SHARED; *fetch <= SELLHIP_FETCH_CONTIGUOUS; (*fetch)++)
    if (strcmp(text, fetch_names[*fetch]) == 0) return true;
  return false;
}

static bool ParseSetting(const char text[], SellHipProfile *p)
{
  char rest;

  if (strncmp(text, "a=", 2) == 0) return ParseFetch(text + 2, &p->fetch_a);
  if (strncmp(text, "b=", 2) == 0) return ParseFetch(text + 2, &p->fetch_b);
  return sscanf(text, "vector=%6d%c", &p->vector, &rest) == 1 || sscanf(text, "depth=%6d%c", &p->depth, &rest) == 1 ||
         sscanf(text, "stages=%6d%c", &p->stages, &rest) == 1 ||
         sscanf(text, "waves=%6dx%6dx%6d%c", &p->waves_m, &p->waves_n, &p->waves_k, &rest) == 3 ||
         sscanf(text, "tile=%6dx%6dx%6d%c", &p->tile_m, &p->tile_n, &p->tile_k, &rest) == 3;
}

static const char *ProfileNames(void)
{
  static char names[256];

  if (!*names)
    for (int i = 0, length = 0; i < SELLHIP_PROFILES; i++)
      length += snprintf(names + length, sizeof(names) - (size_t)length, i ? ", %s" : "%s", SellHipProfiles[i].name);
  return names;
}

PetscErrorCode SellHipProfileParse(const char option[], const char text[], int *profile)
{
  SellHipProfile wanted;
  const char    *name, *rule;
  char           words[256], *rest = NULL;
  int            found = 0;

  PetscFunctionBegin;
  if (strcmp(text, "auto") == 0) {
    *profile = SELLHIP_PROFILE_AUTO;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(PetscStrncpy(words, text, sizeof(words)));
  name = strtok_r(words, ",", &rest);
  while (name && found < SELLHIP_PROFILES && strcmp(name, SellHipProfiles[found].name) != 0) found++;
  PetscCheck(name && found < SELLHIP_PROFILES, PETSC_COMM_SELF, PETSC_ERR_ARG_UNKNOWN_TYPE,
             "%s %s names no profile: use auto or one of %s", option, text, ProfileNames());
  wanted = SellHipProfiles[found];
  for (const char *word = strtok_r(NULL, ",", &rest); word; word = strtok_r(NULL, ",", &rest))
    PetscCheck(ParseSetting(word, &wanted), PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
               "%s %s: \"%s\" is not one of vector=V, waves=MxNxK, tile=MxNxK, depth=D, stages=S, a=FETCH and b=FETCH, "
               "where FETCH is shared, strided or contiguous",
               option, text, word);
  rule = SellHipProfileBrokenRule(&wanted);
  PetscCheck(!rule, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "%s %s is invalid: %s", option, text, rule);
  if (!TileAlike(&wanted, &SellHipProfiles[found]))
    for (found = 0; found < SELLHIP_PROFILES && !TileAlike(&wanted, &SellHipProfiles[found]);) found++;
  PetscCheck(found < SELLHIP_PROFILES, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "%s %s is valid but not compiled: add it to src/mat/impls/dense/profiles.h and rebuild, or use one of %s",
             option, text, ProfileNames());
  *profile = found;
  PetscFunctionReturn(PETSC_SUCCESS);
}
