// One level of a prefix sum. Each work group sums its own block in place and gives out the block's
// total; with ADD_TOTALS it adds the summed totals of the blocks before it instead.
#version 450

const uint THREADS = 128;
const uint EACH = BLOCK / THREADS;
layout(local_size_x = THREADS) in;

layout(binding = 0) buffer Values { uint values[]; };
layout(binding = 1) buffer Totals { uint totals[]; };

shared uint sums[THREADS];

void main() {
    uint thread = gl_LocalInvocationID.x;
    uint block = gl_WorkGroupID.x;
    uint first = gl_GlobalInvocationID.x * EACH;
    uint end = min(first + EACH, uint(values.length()));

#ifdef ADD_TOTALS
    if (block == 0) return;
    for (uint i = first; i < end; ++i) values[i] += totals[block - 1];
#else
    uint own = 0;
    for (uint i = first; i < end; ++i) own += values[i];
    sums[thread] = own;
    for (uint reach = 1; reach < THREADS; reach *= 2) {
        barrier();
        uint before = thread >= reach ? sums[thread - reach] : 0;
        barrier();
        sums[thread] += before;
    }
    uint running = sums[thread] - own;
    for (uint i = first; i < end; ++i) {
        running += values[i];
        values[i] = running;
    }
    if (thread == THREADS - 1) totals[block] = sums[thread];
#endif
}
