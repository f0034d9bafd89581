// The Oclgrind plugin: gathers the global memory that a kernel reads, writes and updates, and hands it to the layer.
#include "opencl/observer.h"
#include "opencl/oclgrind/byte_set.h"

#include <oclgrind/Context.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>

#include <array>
#include <mutex>

#define EXPORTED __attribute__((visibility("default")))

extern "C" {
EXPORTED const observer *depv_oclgrind_observer;
}

namespace
{

using namespace oclgrind;

enum { COMPARED = DEPV_ATOMIC + 1, KIND_COUNT };
// By depv_access, in Oclgrind's addresses.
using Footprint = std::array<ByteSet, KIND_COUNT>;

// Each of Oclgrind's threads runs one work-group at a time.
thread_local Footprint group_footprint;

void note(int kind, const Memory *memory, size_t address, size_t size)
{
    if (memory->getAddressSpace() == AddrSpaceGlobal && size && memory->isAddressValid(address, size))
        group_footprint[kind].add({address, address + size});
}

class FootprintPlugin : public Plugin
{
  public:
    using Plugin::Plugin;

    bool isThreadSafe() const override
    {
        return true;
    }

    void memoryAllocated(const Memory *memory, size_t address, size_t size, cl_mem_flags flags,
                         const uint8_t *data) override
    {
        if (memory->getAddressSpace() != AddrSpaceGlobal)
            return;
        uint64_t place = depv_oclgrind_observer->place_buffer(size, flags & CL_MEM_USE_HOST_PTR ? data : nullptr);
        std::lock_guard<std::mutex> guard(mutex);
        buffer_addresses[memory->extractBuffer(address)] = place;
    }

    void memoryLoad(const Memory *memory, const WorkItem *, size_t address, size_t size) override
    {
        note(DEPV_READ, memory, address, size);
    }

    void memoryLoad(const Memory *memory, const WorkGroup *, size_t address, size_t size) override
    {
        note(DEPV_READ, memory, address, size);
    }

    void memoryStore(const Memory *memory, const WorkItem *, size_t address, size_t size, const uint8_t *) override
    {
        note(DEPV_WRITE, memory, address, size);
    }

    void memoryStore(const Memory *memory, const WorkGroup *, size_t address, size_t size, const uint8_t *) override
    {
        note(DEPV_WRITE, memory, address, size);
    }

    // Every atomic loads, and not every one stores.
    void memoryAtomicLoad(const Memory *memory, const WorkItem *, AtomicOp operation, size_t address,
                          size_t size) override
    {
        note(DEPV_ATOMIC, memory, address, size);
        if (operation == AtomicCmpXchg)
            note(COMPARED, memory, address, size);
    }

    void log(MessageType type, const char *message) override
    {
        if (type == ERROR && strstr(message, "FATAL ERROR"))
            depv_oclgrind_observer->kernel_failed();
    }

    void kernelBegin(const KernelInvocation *) override
    {
        depv_oclgrind_observer->kernel_begins();
    }

    void workGroupComplete(const WorkGroup *) override
    {
        std::lock_guard<std::mutex> guard(mutex);
        for (size_t kind = 0; kind < KIND_COUNT; kind++)
            footprint[kind].take(group_footprint[kind]);
    }

    void kernelEnd(const KernelInvocation *) override
    {
        std::lock_guard<std::mutex> guard(mutex);
        // A compare-and-swap loop starts with a plain read, which is only a guess. A write stands for a read.
        footprint[DEPV_READ].remove(footprint[COMPARED]);
        footprint[DEPV_READ].remove(footprint[DEPV_WRITE]);
        for (depv_access access : {DEPV_READ, DEPV_WRITE, DEPV_ATOMIC})
            report(access, footprint[access].runs());
        footprint = {};
    }

  private:
    void report(depv_access access, const std::vector<Run> &runs)
    {
        const Memory *memory = m_context->getGlobalMemory();
        std::map<size_t, std::vector<Run>> runs_by_buffer;
        for (Run run : runs)
            runs_by_buffer[memory->extractBuffer(run.begin)].push_back(run);
        for (const auto &buffer : runs_by_buffer)
            for (const Region &region : fold_into_regions(buffer.second))
                depv_oclgrind_observer->kernel_touched(
                    access, buffer_addresses[buffer.first] + memory->extractOffset(region.address),
                    static_cast<uint32_t>(region.shape.size()), region.shape.data(), region.strides.data());
    }

    std::mutex mutex;
    Footprint footprint;
    std::unordered_map<size_t, uint64_t> buffer_addresses; // in the trace, by Oclgrind's number for the buffer
};

std::mutex plugins_mutex;
// Never destroyed, since a context may be released after the program's static objects are.
auto &plugins = *new std::map<const Context *, std::unique_ptr<FootprintPlugin>>;

} // namespace

// Without the layer there is nobody to tell.
extern "C" EXPORTED bool initializePlugins(Context *context)
{
    std::lock_guard<std::mutex> guard(plugins_mutex);
    if (depv_oclgrind_observer)
        context->registerPlugin((plugins[context] = std::make_unique<FootprintPlugin>(context)).get());
    return true;
}

extern "C" EXPORTED void releasePlugins(Context *context)
{
    std::lock_guard<std::mutex> guard(plugins_mutex);
    auto plugin = plugins.find(context);
    if (plugin != plugins.end()) {
        context->unregisterPlugin(plugin->second.get());
        plugins.erase(plugin);
    }
}
