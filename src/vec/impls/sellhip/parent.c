#include "vec/impls/sellhip/parent.h"

static struct _VecOps parent_ops[2];

const struct _VecOps *VecParentOps_SellHip(Vec v)
{
  return &parent_ops[VecDerivesFromMPI(v)];
}

void VecLearnParentOps_SellHip(Vec v)
{
  parent_ops[VecDerivesFromMPI(v)] = *v->ops;
}
