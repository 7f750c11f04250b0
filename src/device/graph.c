#include "device/graph.h"

#include "device/device.h"

#include <stdlib.h>

struct SellHipGraphData {
  SellHipGraphBody *body;
  void             *context;
  SellHipRecording  recording; /* NULL while the body itself runs */
  int64_t           kernels;
};

/* Memory that has spilled will move, and leave a recording with its old address, so this is put off while any has. */
static SellHipStatus Record(SellHipGraph graph)
{
  SellHipCounters *counters = SellHipDeviceCounters();
  const int64_t    launches = counters->launches;
  SellHipStatus    status;

  if (counters->bytes_spilled) return SELLHIP_OK;
  status             = SellHipDeviceRuntime()->capture(graph->body, graph->context, &graph->recording);
  graph->kernels     = counters->launches - launches;
  counters->launches = launches;
  return status;
}

SellHipStatus SellHipGraphCapture(SellHipGraphBody *body, void *context, SellHipGraph *graph)
{
  SellHipStatus status;

  *graph = malloc(sizeof(**graph));
  if (!*graph) return SellHipFail(SELLHIP_OUT_OF_MEMORY, "The host is out of memory");
  **graph = (struct SellHipGraphData){.body = body, .context = context};
  status  = Record(*graph);
  if (status) SellHipGraphDestroy(graph);
  return status;
}

SellHipStatus SellHipGraphLaunch(SellHipGraph graph)
{
  if (!graph->recording) SellHipTry(Record(graph));
  if (!graph->recording) return graph->body(graph->context);
  SellHipTry(SellHipDeviceRuntime()->replay(graph->recording));
  SellHipDeviceCounters()->launches += graph->kernels;
  return SELLHIP_OK;
}

void SellHipGraphDestroy(SellHipGraph *graph)
{
  if (*graph && (*graph)->recording) (void)SellHipDeviceRuntime()->destroy_recording((*graph)->recording);
  free(*graph);
  *graph = NULL;
}
