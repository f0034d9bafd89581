#include "opencl/oclgrind/byte_set.h"

#include <algorithm>
#include <tuple>

void ByteSet::add(Run run)
{
    // Work-items that follow each other mostly do so in a few arrays at once.
    constexpr size_t recent_count = 4, least_to_tidy = 1024;
    for (size_t i = added.size(); i > tidy_count && i + recent_count > added.size(); i--) {
        Run &recent = added[i - 1];
        if (run.begin <= recent.end && recent.begin <= run.end) {
            recent = {std::min(recent.begin, run.begin), std::max(recent.end, run.end)};
            return;
        }
    }
    added.push_back(run);
    if (added.size() > 2 * tidy_count + least_to_tidy)
        runs();
}

void ByteSet::take(ByteSet &other)
{
    for (Run run : other.runs())
        add(run);
    other.clear();
}

void ByteSet::remove(ByteSet &other)
{
    std::vector<Run> kept;
    const std::vector<Run> &holes = other.runs();
    auto hole = holes.begin();
    for (Run run : runs()) {
        for (; hole != holes.end() && hole->begin < run.end; ++hole) {
            if (run.begin < hole->begin)
                kept.push_back({run.begin, hole->begin});
            run.begin = std::max(run.begin, hole->end);
            if (hole->end > run.end)
                break;
        }
        if (run.begin < run.end)
            kept.push_back(run);
    }
    added.swap(kept);
    tidy_count = added.size();
}

const std::vector<Run> &ByteSet::runs()
{
    auto begins_earlier = [](Run a, Run b) { return a.begin < b.begin; };
    auto untidy = added.begin() + static_cast<ptrdiff_t>(tidy_count);
    std::sort(untidy, added.end(), begins_earlier);
    std::inplace_merge(added.begin(), untidy, added.end(), begins_earlier);
    tidy_count = 0;
    for (Run run : added)
        if (tidy_count && run.begin <= added[tidy_count - 1].end)
            added[tidy_count - 1].end = std::max(added[tidy_count - 1].end, run.end);
        else
            added[tidy_count++] = run;
    added.resize(tidy_count);
    return added;
}

void ByteSet::clear()
{
    added.clear();
    tidy_count = 0;
}

// Regions of one form at equal distances become one, with a dimension more.
static std::vector<Region> fold_once(std::vector<Region> regions)
{
    std::sort(regions.begin(), regions.end(), [](const Region &a, const Region &b) {
        return std::tie(a.shape, a.strides, a.address) < std::tie(b.shape, b.strides, b.address);
    });
    std::vector<Region> folded;
    for (size_t first = 0, end; first < regions.size(); first = end) {
        Region &region = regions[first];
        uint64_t stride = first + 1 < regions.size() ? regions[first + 1].address - region.address : 0;
        for (end = first + 1; end < regions.size(); end++)
            if (regions[end].address != regions[end - 1].address + stride || regions[end].shape != region.shape ||
                regions[end].strides != region.strides)
                break;
        if (end - first > 1) {
            region.shape.insert(region.shape.begin(), end - first);
            region.strides.insert(region.strides.begin(), static_cast<int64_t>(stride));
        }
        folded.push_back(std::move(region));
    }
    return folded;
}

std::vector<Region> fold_into_regions(const std::vector<Run> &runs)
{
    // Fields of a struct, a row, a slice and a volume.
    constexpr int most_folds = 4;
    std::vector<Region> regions;
    regions.reserve(runs.size());
    for (Run run : runs)
        regions.push_back({run.begin, {run.end - run.begin}, {1}});
    for (int i = 0; i < most_folds && regions.size() > 1; i++)
        regions = fold_once(std::move(regions));
    return regions;
}
