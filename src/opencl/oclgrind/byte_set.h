// A set of addresses, and the few strided regions that make it up.
#ifndef DEPVERIFY_OPENCL_OCLGRIND_BYTE_SET_H
#define DEPVERIFY_OPENCL_OCLGRIND_BYTE_SET_H

#include <cstddef>
#include <cstdint>
#include <vector>

struct Run {
    uint64_t begin, end;
};

// Bytes as a tensor, with the outermost dimension first.
struct Region {
    uint64_t address;
    std::vector<uint64_t> shape;
    std::vector<int64_t> strides;
};

class ByteSet
{
  public:
    void add(Run run);
    // Leaves `other` empty.
    void take(ByteSet &other);
    void remove(ByteSet &other);
    // Sorted, and with a gap after each.
    const std::vector<Run> &runs();
    void clear();

  private:
    std::vector<Run> added;
    size_t tidy_count = 0;
};

std::vector<Region> fold_into_regions(const std::vector<Run> &runs);

#endif
