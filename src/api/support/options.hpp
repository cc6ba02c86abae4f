// The calling thread's options that are no settings.
#pragma once

namespace tandem::api {

/// Whether its stream came from tandem_queue_on_stream.
bool thread_queues_on_stream();

}  // namespace tandem::api
