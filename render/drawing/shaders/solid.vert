#version 330 core
// One instance is all the points within a radius of a box-shaped core.

in vec3 normal;
in vec3 corner;   // which corner of the core this vertex stands on: 1 or -1 on each axis

in vec3 centre;
in vec4 core;     // half extents, radius
in vec4 rotation; // a quaternion of any length
in vec4 paint;
in vec2 finish;   // roughness, how unlit

uniform mat4 to_clip;

centroid out vec3 place;
centroid out vec3 facing;
centroid out float crease;
flat out vec3 albedo;
flat out vec2 surface;

vec3 turn(vec4 q, vec3 v) {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

void main() {
    vec4 q = normalize(rotation);
    place = centre + turn(q, corner * core.xyz + normal * core.w);
    facing = turn(q, normal);
    // Only a box has a core of some width. Its edges darken, to set it off from other boxes.
    vec3 lean = abs(normal);
    crease = core.x > 0.0 ? 1.0 - max(lean.x, max(lean.y, lean.z)) : 0.0;
    albedo = paint.rgb * paint.rgb; // A gamma of 2 is close to sRGB's, and cheap.
    surface = finish;
    gl_Position = to_clip * vec4(place, 1.0);
}
