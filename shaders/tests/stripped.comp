#version 450
struct Item { uint id; vec2 place; };
layout(binding = 2) buffer Items { Item items[]; };
layout(push_constant) uniform Change { uint id; vec2 shift; } change;
void main() {
    items[0].id += change.id;
    items[0].place += change.shift;
}
