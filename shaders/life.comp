#version 450
// One generation of Conway's Life on a torus. Alpha says whether a cell lives, and the dead fade out.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) readonly uniform image2D before;
layout(binding = 1, rgba8) writeonly uniform image2D after;

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy), size = imageSize(before);
    if (any(greaterThanEqual(cell, size))) return;
    int around = 0;
    for (int i = 0; i < 9; i++) {
        around += int(imageLoad(before, (cell + size + ivec2(i % 3, i / 3) - 1) % size).a > 0.5);
    }
    vec4 was = imageLoad(before, cell);
    bool lives = around == 3 || (around == 4 && was.a > 0.5);
    imageStore(after, cell, lives ? vec4(1) : vec4(max(was.rgb * vec3(0.5, 0.75, 0.9) - 0.005, 0.0), 0));
}
