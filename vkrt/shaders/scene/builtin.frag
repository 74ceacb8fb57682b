#version 450
#include "builtin.glsl"

struct Lamp {
    // A position if w is 1; if it is 0, the unit vector towards the light.
    vec4 place;
    vec4 color;
};

layout(binding = 0) uniform sampler2D pictures[PICTURE_COUNT];
layout(binding = 1) readonly buffer Lamps { Lamp lamps[]; };

layout(location = 0) centroid in vec4 tint;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec3 world_position;
// A multisampled pixel's centre can lie outside its triangle, where the texture is something else.
// The centroid cannot, but only the centres give true derivatives.
layout(location = 3) centroid in vec2 texture_uv;
layout(location = 4) in vec2 center_uv;
layout(location = 5) flat in uint picture;

layout(location = 0) out vec4 target;

vec3 lighting() {
    vec3 normal = world_normal * inversesqrt(max(dot(world_normal, world_normal), 1e-20));
    if (!gl_FrontFacing) normal = -normal;
    vec3 light = params.ambient;
    for (uint i = 0; i < params.light_count; i++) {
        vec3 towards = lamps[i].place.xyz - world_position * lamps[i].place.w;
        float nearness = inversesqrt(max(dot(towards, towards), 1e-12));
        light += lamps[i].color.rgb * (max(dot(normal, towards) * nearness, 0) * nearness * nearness);
    }
    return light;
}

// Only constant indices work on every device.
#define TEXEL(i) textureGrad(pictures[i % PICTURE_COUNT], texture_uv, dx, dy)
#define TWO(i) (picture == i ? TEXEL(i) : TEXEL((i + 1)))
#define FOUR(i) (picture < i + 2 ? TWO(i) : TWO((i + 2)))
#define EIGHT(i) (picture < i + 4 ? FOUR(i) : FOUR((i + 4)))

vec4 texel() {
    vec2 dx = dFdx(center_uv), dy = dFdy(center_uv);
    if (PICTURE_COUNT == 1) return TEXEL(0u);
    return picture < 8 ? EIGHT(0u) : EIGHT(8u);
}

void main() {
    vec4 color = tint;
    if (TEXTURED) color *= texel();
    if (MASKED && color.a < params.cutoff) discard;
    if (LIT) color.rgb *= lighting();
    target = vec4(color.rgb, BLENDED ? color.a : 1);
}
