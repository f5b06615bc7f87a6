#version 330 core
// Averages a pixel's four samples. Uncovered ones are all zero, so the result is premultiplied.

uniform sampler2DMS picture;
uniform ivec2 origin;

out vec4 color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy) - origin;
    color = (texelFetch(picture, pixel, 0) + texelFetch(picture, pixel, 1)
           + texelFetch(picture, pixel, 2) + texelFetch(picture, pixel, 3)) / 4.0;
}
