// Converts between sRGB-encoded values and linear light. The constants mirror src/canvas/frame/transfer.rs.

layout(constant_id = 1) const uint transfer = 0;
const uint KEEP = 0, DECODE = 1;

vec4 converted(vec4 premultiplied, uint transfer) {
    if (transfer == KEEP || premultiplied.a <= 0.0) {
        return premultiplied;
    }
    vec3 straight = premultiplied.rgb / premultiplied.a;
    vec3 v = abs(straight);
    v = transfer == DECODE
        ? mix(pow((v + 0.055) / 1.055, vec3(2.4)), v / 12.92, lessThanEqual(v, vec3(0.04045)))
        : min(mix(1.055 * pow(v, vec3(1.0 / 2.4)) - 0.055, v * 12.92, lessThanEqual(v, vec3(0.0031308))), 1.0);
    return vec4(sign(straight) * v * premultiplied.a, premultiplied.a);
}
