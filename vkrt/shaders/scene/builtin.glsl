// What both stages of the built-in material share. The constants remove whatever a material does not use.

layout(constant_id = 0) const bool LIT = false;
layout(constant_id = 1) const bool TEXTURED = false;
layout(constant_id = 2) const bool COLORED = false;
layout(constant_id = 3) const bool POINTS = false;
layout(constant_id = 4) const bool MASKED = false;
layout(constant_id = 5) const bool BLENDED = false;
// 1, or a whole bank of 16.
layout(constant_id = 6) const uint PICTURE_COUNT = 1;

layout(push_constant) uniform Params {
    mat4 proj_view;
    vec3 ambient;
    uint light_count;
    float cutoff;
} params;
