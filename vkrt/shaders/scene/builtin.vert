#version 450
#include "builtin.glsl"

#ifdef FLAT
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
const vec3 normal = vec3(0, 0, 1);
#define POSITION vec3(position, 0)
#else
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
#define POSITION position
#endif

struct Placed {
    vec4 x_and_red, y_and_green, z_and_blue;
    // The bits of floats, but for alpha's last four, which choose the picture.
    uvec4 origin_and_alpha;
};

// As vertex attributes, these took up to 1.8 times as long to draw on an NVIDIA H100.
layout(binding = 3) readonly buffer Nodes { Placed nodes[]; };
layout(binding = 2) readonly buffer Colors { vec4 colors[]; };

layout(location = 0) centroid out vec4 tint;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec3 world_position;
layout(location = 3) centroid out vec2 texture_uv;
layout(location = 4) out vec2 center_uv;
layout(location = 5) flat out uint picture;

void main() {
    Placed node = nodes[gl_InstanceIndex];
    mat3 axes = mat3(node.x_and_red.xyz, node.y_and_green.xyz, node.z_and_blue.xyz);
    vec3 world = axes * POSITION + uintBitsToFloat(node.origin_and_alpha.xyz);
    gl_Position = params.proj_view * vec4(world, 1);
    tint = vec4(node.x_and_red.w, node.y_and_green.w, node.z_and_blue.w, uintBitsToFloat(node.origin_and_alpha.w & ~15u));
    if (PICTURE_COUNT > 1) picture = node.origin_and_alpha.w & 15u;
    if (COLORED) tint *= colors[gl_VertexIndex];
    if (TEXTURED) texture_uv = center_uv = uv;
    if (POINTS) gl_PointSize = 1;
    if (LIT) {
        // The cofactors are the inverse transpose times the determinant, of which only the sign matters.
        mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
        vec3 turned = cofactors * normal * (dot(axes[0], cofactors[0]) < 0 ? -1 : 1);
        vec3 size = abs(turned);
        // Scaled by its largest part first, so that the squares of a tiny pose do not vanish.
        turned /= max(max(size.x, size.y), max(size.z, 1e-37));
        world_normal = turned * inversesqrt(max(dot(turned, turned), 1));
        world_position = world;
    }
}
