/* The load tester's clients. Each plays a loop of controls, and keeps to the server's clock. */
#include "internal.h"

/* How long before its tick an input should arrive. */
#define EARLY_TICKS 3.0
/* The share of the lead's error that each of the server's reports corrects. */
#define LEAD_GAIN 0.02
/* Seconds in a window. The quickest packet of the last two windows sets the server's clock. */
#define CLOCK_WINDOW 0.5
/* A server can claim any tick, and the ones that are sent must still fit the wire. */
#define MOST_TICKS 0x1p61

void bn_light_reach(const bn_lights *lights, bn_light *light, int64_t tick, double now) {
    double offset = (double)tick - now * lights->rate;
    if (!light->playing) {
        light->offset = light->window_offset = offset;
        light->window_end = now;
        light->lead = EARLY_TICKS + 1;
        light->ack = tick;
        light->playing = true;
    }
    light->ticks += bn_min(bn_max(0, tick - light->ack), INT32_MAX);
    light->ack = bn_max(light->ack, tick);
    if (offset > light->offset) light->offset = offset;
    if (offset > light->window_offset) light->window_offset = offset;
    if (now >= light->window_end) {
        light->offset = light->window_offset;
        light->window_offset = offset;
        light->window_end = now + CLOCK_WINDOW;
    }
}

void bn_lights_receive(bn_lights *lights, bn_batch *messages, const int32_t *of_session,
                       double now) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < messages->count; i++) {
        const bn_span span = messages->spans[i];
        bn_light *light = &lights->rows[of_session[span.row]];
        bn_confirmed message;
        if (!bn_read_confirmed(messages->data + span.start, span.end - span.start, &message)) {
            bn_batch_keep(messages, i, &kept);
        } else if (light->playing && message.epoch == light->epoch) {
            bn_light_reach(lights, light, message.last, now);
            light->late = message.late;
            light->received = bn_max(light->received, message.received);
            double error = EARLY_TICKS - (double)message.early / BN_EARLY_STEPS;
            if (message.echo)
                light->lead = bn_clamp(light->lead + LEAD_GAIN * error, EARLY_TICKS, lights->rate);
        }
    }
    messages->count = kept;
}

void bn_lights_send(bn_lights *lights, double now, bn_batch *messages) {
    const size_t size = lights->controls_size;
    uint8_t controls[BN_PAYLOAD];
    for (uint32_t row = 0; row < lights->count; row++) {
        bn_light *light = &lights->rows[row];
        if (!light->playing) continue;
        double clock = now * lights->rate + light->offset + light->lead;
        int64_t newest = bn_max(light->newest, (int64_t)bn_clamp(clock, 1, MOST_TICKS));
        if (!light->newest) light->received = light->newest = newest - 1;
        light->inputs += newest - light->newest;
        light->newest = newest;
        int64_t count = bn_min(bn_max(0, newest - light->received), lights->most_resent);
        for (int64_t i = 0; i < count; i++) {
            int64_t place = (newest - count + 1 + i + light->script_start) % lights->script_ticks;
            memcpy(controls + (size_t)i * size, lights->script + (size_t)place * size, size);
        }
        const bn_inputs message = {light->epoch, ++light->sequence, light->ack, newest, controls,
                                   (uint32_t)((size_t)count * size)};
        bn_write_inputs(&message, messages, light->session);
    }
}
