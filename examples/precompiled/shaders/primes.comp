#version 450
layout(local_size_x = 128) in;
layout(binding = 0) buffer Total { uint total; };
layout(push_constant) uniform Range { uint below; };

bool is_prime(uint n) {
    for (uint divisor = 2; divisor <= n / divisor; divisor++) {
        if (n % divisor == 0) return false;
    }
    return n >= 2;
}

void main() {
    uint n = gl_GlobalInvocationID.x;
    if (n < below && is_prime(n)) atomicAdd(total, 1);
}
