#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 256) in;
layout(binding = 0) buffer Y { vec4 y[]; };
layout(set = 1, binding = 0) uniform texture2D textures[4096];
layout(push_constant) uniform Push { float a; uint x; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < uint(y.length())) y[i] += a * texelFetch(textures[x], ivec2(0), 0).r;
}
