#version 330 core
// Coverage comes from the signed distance to the box, so edges are smooth at any size.

in vec2 local;
in vec2 uv;
in vec4 tint;
flat in vec2 half_size;
flat in vec4 style;
flat in vec4 frame;

uniform sampler2D glyphs;
uniform sampler2D page;

out vec4 color;

// A filter reaches half a texel of its level to each side, so samples stay half a texel inside the frame.
vec4 sprite_texel() {
    bool sharp = style.z < 0.0;
    float texels_to_a_pixel = max(length(dFdx(uv)), length(dFdy(uv)));
    float level = clamp(log2(texels_to_a_pixel), 0.0, max(style.z, 0.0));
    vec2 reach = vec2(0.5 * exp2(ceil(level - 0.002)));
    vec2 at = clamp(sharp ? floor(uv) + 0.5 : uv, reach, frame.zw - reach);
    vec4 texel = textureLod(page, (frame.xy + at) / vec2(textureSize(page, 0)), level);
    return vec4(texel.rgb / max(texel.a, 1e-4), texel.a);
}

void main() {
    if (style.w > 2.5) {
        color = sprite_texel() * tint;
        return;
    }
    float radius = min(style.x, min(half_size.x, half_size.y));
    vec2 beyond = abs(local) - half_size + radius;
    vec2 outside = max(beyond, 0.0);
    float away = length(outside) + min(max(beyond.x, beyond.y), 0.0) - radius;

    // How much the distance changes over one pixel, from the direction in which it grows.
    vec2 way = outside.x + outside.y > 0.0 ? normalize(outside)
             : beyond.x > beyond.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
    way *= sign(local);
    float pixel = length(vec2(dot(way, dFdx(local)), dot(way, dFdy(local))));

    if (style.y > 0.0) away = abs(away + style.y / 2.0) - style.y / 2.0;
    float soft = max(style.z, max(0.7 * pixel, 1e-6));
    vec4 texel = style.w > 0.0 ? textureLod(glyphs, uv, 0.0)
                               : vec4(1.0, 1.0, 1.0, 1.0 - smoothstep(-soft, soft, away));
    // In a line of text the letters are white, and take the tint. Emoji keep their colours.
    bool emoji = style.w > 1.5 && min(texel.r, min(texel.g, texel.b)) < 0.98;
    color = vec4(emoji ? texel.rgb : tint.rgb, tint.a * texel.a);
}
