#include "view.glsl"

// See `has_leaky_scissor` in src/canvas/render/programs.rs.
layout(constant_id = 5) const bool leaky_scissor = false;

void enforce_scissor() {
    if (leaky_scissor && any(lessThan(gl_FragCoord.xy, view.scissor))) {
        discard;
    }
}
