#version 330 core
// A matt base under a clear coat, whose highlight has the GGX distribution.

centroid in vec3 place;
centroid in vec3 facing;
centroid in float crease;
flat in vec3 albedo;
flat in vec2 surface;

uniform vec3 eye;
uniform vec3 light_direction;
uniform vec2 light_power; // hemisphere, directional
uniform vec2 dusk;        // the depths at which light starts to fade, and is gone

out vec4 color;

const float EXPOSURE = 1.0 / 1.4;
const float GROUND = 0.45;     // the ground's brightness, beside the sky's 1
const float REFLECTANCE = 0.05;

void main() {
    vec3 n = normalize(facing);
    vec3 to_light = -normalize(light_direction);
    vec3 to_eye = normalize(eye - place);
    float sky = light_power.x * mix(GROUND, 1.0, n.y * 0.5 + 0.5);
    float sun = light_power.y * max(dot(n, to_light), 0.0);

    float width = max(surface.x * surface.x, 0.01);
    float aligned = max(dot(n, normalize(to_light + to_eye)), 0.0);
    float peak = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    float highlight = REFLECTANCE * peak * peak / 4.0;
    float grazing = 1.0 - max(dot(n, to_eye), 0.0);
    vec3 rim = sqrt(albedo) * grazing * grazing * grazing * (1.0 - surface.x);

    vec3 lit = (albedo * (sky + sun) + highlight * sun + rim * sky) * EXPOSURE;
    lit *= (1.0 - 1.9 * crease) * (1.0 - smoothstep(dusk.x, dusk.y, 1.0 / gl_FragCoord.w));
    color = vec4(sqrt(mix(lit, albedo, surface.y)), 1.0);
}
