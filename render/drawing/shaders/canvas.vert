#version 330 core
// One instance is a rounded box in its own plane, which `axes` lays onto the canvas.

in vec4 place;  // centre, half size
in vec4 axes;   // where the box's x and y point
in vec4 edge;   // corner radius, stroke, blur, texture: 0 none, 1 a glyph, 2 a line of text
in vec4 top;
in vec4 bottom;
in vec4 region; // texture coordinates of the top left and bottom right

// A sprite, whose edge.w is 3, uses three of them differently. All lengths are texels:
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
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 stretch = max(vec2(length(axes.xy), length(axes.zw)), 1e-3);
    vec2 margin = edge.w > 0.0 ? vec2(0.0) : edge.z + 1.5 * pixel / stretch;
    local = (corner * 2.0 - 1.0) * (place.zw + margin);
    uv = mix(region.xy, region.zw, corner);
    tint = mix(top, bottom, corner.y);
    frame = region;
    if (edge.w > 2.5) {
        int index = int(mod(floor(edge.x) + 0.5, edge.y)), columns = int(bottom.z);
        frame.xy += vec2(index % columns, index / columns) * bottom.xy;
        uv = corner * region.zw;
        tint = top;
    }
    half_size = place.zw;
    style = edge;
    vec2 at = place.xy + axes.xy * local.x + axes.zw * local.y;
    gl_Position = vec4(at * to_clip.xy + to_clip.zw, 0.0, 1.0);
}
