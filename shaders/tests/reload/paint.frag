#version 450
layout(location = 0) in float level;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Look { float alpha; };

void main() {
    color = vec4(level, 0, 0, alpha);
}
