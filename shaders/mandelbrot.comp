#version 450
#include "complex.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

struct Window { vec2 centre; float width; };
struct Colouring { vec3 inside; float steps_per_cycle; };

layout(binding = 0) uniform Settings { Window window; Colouring colouring; uint max_steps; } settings;
layout(binding = 1) uniform texture1D palette;
layout(binding = 2) uniform sampler cycling;
layout(binding = 3, rgba8) writeonly uniform image2D picture;

void main() {
    ivec2 size = imageSize(picture);
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, size))) return;

    vec2 c = settings.window.centre + (vec2(pixel) + 0.5 - 0.5 * vec2(size)) * settings.window.width / float(size.x);
    vec2 z = vec2(0.0);
    uint steps = 0;
    for (; steps < settings.max_steps && complex_norm_squared(z) <= 256.0; ++steps) z = complex_mul(z, z) + c;

    vec3 colour = settings.colouring.inside;
    if (steps < settings.max_steps) {
        // How far past the bound z has flown gives the fraction of a step, which removes the bands.
        float smooth_steps = float(steps) - log2(log2(complex_norm_squared(z)));
        colour = textureLod(sampler1D(palette, cycling), smooth_steps / settings.colouring.steps_per_cycle, 0.0).rgb;
    }
    imageStore(picture, pixel, vec4(colour, 1.0));
}
