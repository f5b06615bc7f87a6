/* The peer of test_capacity.py: a loop that moves a server's packets, and does nothing else.
 *
 *   bare_loop CLIENTS TICK_RATE REPLY_BYTES TICKS
 *
 * It prints its port. A datagram starts with its client's number. Once it has heard from them all,
 * it plays so many ticks, and prints its CPU seconds and the datagrams that it received and sent.
 */
#define _POSIX_C_SOURCE 200809L
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

int main(int count, char **arguments) {
    if (count != 5) return 2;
    const long clients = atol(arguments[1]), period = 1000000000 / atol(arguments[2]);
    const long reply_bytes = atol(arguments[3]), ticks = atol(arguments[4]);
    struct sockaddr_in *addresses = calloc(clients, sizeof *addresses);
    struct sockaddr_in from = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *any = (struct sockaddr *)&from;
    socklen_t size = sizeof from;
    int udp = socket(AF_INET, SOCK_DGRAM, 0), buffer = 4 << 20;
    setsockopt(udp, SOL_SOCKET, SO_RCVBUF, &buffer, sizeof buffer);
    if (bind(udp, any, size) || getsockname(udp, any, &size) || fcntl(udp, F_SETFL, O_NONBLOCK))
        return 1;
    printf("%d\n", ntohs(from.sin_port));
    fflush(stdout);

    static char packet[2048];
    long heard = 0, received = 0, sent = 0, played = 0;
    clock_t started = 0;
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    while (played < ticks) {
        due.tv_sec += (due.tv_nsec + period) / 1000000000;
        due.tv_nsec = (due.tv_nsec + period) % 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        if (!played) started = clock(), received = sent = 0;
        played += heard == clients;
        while (recvfrom(udp, packet, sizeof packet, 0, any, &size) >= 0) {
            uint32_t client;
            memcpy(&client, packet, sizeof client);
            if (client >= clients) continue;
            heard += !addresses[client].sin_port;
            addresses[client] = from;
            received++;
        }
        for (struct sockaddr_in *to = addresses; to < addresses + clients; to++)
            if (to->sin_port)
                sent += sendto(udp, packet, reply_bytes, 0, (struct sockaddr *)to, sizeof *to) > 0;
    }
    printf("%f %ld %ld\n", (double)(clock() - started) / CLOCKS_PER_SEC, received, sent);
}
