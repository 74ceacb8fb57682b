layout(push_constant) uniform View {
    // 2 / size: from pixels to clip space.
    vec2 to_clip;
    // How far a quad reaches past its shape, in pixels, to hold every sample of its edge pixels.
    float margin;
    // Moves hard edges off pixel centres, so that those follow the top-left rule.
    float nudge;
    // The scissor's top-left corner.
    vec2 scissor;
} view;
