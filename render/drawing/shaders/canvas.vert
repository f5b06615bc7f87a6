#version 330 core
// One instance is a rounded box in its own plane, which `axes` lays onto the canvas.

in vec4 place;  // centre, size
in vec4 axes;   // where the box's x and y point
in vec4 edge;   // corner radius, stroke, blur, kind: -1 a line, 0 a box, 1 a glyph, 2 a line by Pango
in vec4 top;    // the top colour
in vec4 bottom; // the bottom colour; with a negative opacity, the top colour is used
in vec4 region; // texture coordinates of the top left and bottom right

// A line has its two ends in `place`, and its width as the corner radius.
// Text has its pen's x and y and its size in `axes`, and in `place` a centre and a half size
// from there, for a size of 1.
// A sprite, whose edge.w is 3, uses three inputs differently. All lengths are texels:
//   edge    its frame, the number of frames, the last mipmap level or -1 for sharp pixels
//   bottom  the size of a cell, the number of columns
//   region  the top left of the sheet, the size of a frame

uniform vec4 to_clip; // scale, offset
uniform float pixel;  // one pixel in canvas units

out vec2 local;
out vec2 uv;
out vec4 tint;
flat out vec2 half_size;
flat out vec4 style;
flat out vec4 frame; // a sprite's top left and size

void main() {
    vec2 centre = place.xy, across = axes.xy, down = axes.zw;
    half_size = place.zw / 2.0;
    if (edge.w < -0.5) {
        vec2 span = place.zw - place.xy;
        centre += span / 2.0;
        across = length(span) > 0.0 ? normalize(span) : vec2(1.0, 0.0);
        down = vec2(-across.y, across.x);
        half_size = vec2(length(span) + edge.x, edge.x) / 2.0;
    } else if (edge.w > 0.5 && edge.w < 2.5) {
        centre = axes.xy + place.xy * axes.z;
        across = vec2(1.0, 0.0);
        down = vec2(0.0, 1.0);
        half_size = place.zw * axes.z;
    }
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 stretch = max(vec2(length(across), length(down)), 1e-3);
    vec2 margin = edge.w > 0.0 ? vec2(0.0) : edge.z + 1.5 * pixel / stretch;
    local = (corner * 2.0 - 1.0) * (half_size + margin);
    uv = mix(region.xy, region.zw, corner);
    tint = bottom.a < -0.5 ? top : mix(top, bottom, corner.y);
    frame = region;
    if (edge.w > 2.5) {
        int index = int(mod(floor(edge.x) + 0.5, edge.y)), columns = int(bottom.z);
        frame.xy += vec2(index % columns, index / columns) * bottom.xy;
        uv = corner * region.zw;
        tint = top;
    }
    style = edge;
    vec2 at = centre + across * local.x + down * local.y;
    gl_Position = vec4(at * to_clip.xy + to_clip.zw, 0.0, 1.0);
}
