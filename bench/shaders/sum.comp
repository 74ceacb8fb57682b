#version 450
layout(local_size_x = 256) in;

#define FIRST_7(f) f(1) f(2) f(3) f(4) f(5) f(6) f(7)
#define NEXT_11(f) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15) f(16) f(17) f(18)
#define LAST_11(f) f(19) f(20) f(21) f(22) f(23) f(24) f(25) f(26) f(27) f(28) f(29)
#if INPUTS == 0
#define EACH_INPUT(f)
#elif INPUTS == 7
#define EACH_INPUT(f) FIRST_7(f)
#elif INPUTS == 29
#define EACH_INPUT(f) FIRST_7(f) NEXT_11(f) LAST_11(f)
#endif

#define DECLARE(n) layout(binding = n) readonly buffer X##n { vec4 x##n[]; };
#define ADD(n) + x##n[i]

layout(binding = 0) buffer Y { vec4 y[]; };
EACH_INPUT(DECLARE)
layout(push_constant) uniform Push { float a; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < uint(y.length())) y[i] += a * (vec4(1) EACH_INPUT(ADD));
}
