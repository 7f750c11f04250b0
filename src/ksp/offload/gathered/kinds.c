#include "ksp/offload/gathered/kinds.h"

#include "ksp/pc/amg/replace.h"

PetscErrorCode PCGetGatheredKind(PC pc, const GatheredKind **kind)
{
  static const struct {
    PCType              type;
    const GatheredKind *kind;
  } kinds[] = {{PCBJACOBI, &GatheredBlockJacobi}, {PCASM, &GatheredSchwarz},    {PCSOR, &GatheredSOR},
               {PCMG, &GatheredMultigrid},        {PCGAMG, &GatheredMultigrid}, {PCFIELDSPLIT, &GatheredSplit}};
  PetscBool is_ours, matches;

  PetscFunctionBegin;
  *kind = NULL;
  PetscCall(PCIsSellHipAMG(pc, &is_ours));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(kinds) && !is_ours; i++) {
    PetscCall(PetscObjectTypeCompare((PetscObject)pc, kinds[i].type, &matches));
    if (matches) *kind = kinds[i].kind;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A PC that has no type yet will get one of these. */
PetscErrorCode PCMayGather(PC pc, PetscBool *may)
{
  const GatheredKind *kind = NULL;
  PCCompositeType     type = PC_COMPOSITE_ADDITIVE;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)pc, may, PCNONE, PCJACOBI, PCPBJACOBI, PCVPBJACOBI, ""));
  if (!*may) PetscCall(PCIsSellHipAMG(pc, may));
  PetscCall(PCGetGatheredKind(pc, &kind));
  if (kind == &GatheredSplit) PetscCall(PCFieldSplitGetType(pc, &type));
  if (!((PetscObject)pc)->type_name || (kind && GatheredSplitTakes(type))) *may = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}
