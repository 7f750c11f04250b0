/* A program may call PetscFinalize() from an exit handler or a static destructor, as FEniCS does. The module and the
   vendor's runtime were loaded later, so they have been destroyed by then, and what they held is left to the system. */
#pragma once

/* Once the device is open. */
void SellHipAbandonDeviceAtExit(void);
