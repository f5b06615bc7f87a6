/* Loops over `recvfrom` and `sendto`. Linux's `recvmmsg` and `sendmmsg` are no quicker. */
#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
typedef SOCKET socket_t;
typedef int length_t;
#define WOULD_BLOCK (WSAGetLastError() == WSAEWOULDBLOCK)
#else
#define _POSIX_C_SOURCE 200809L
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
typedef int socket_t;
typedef size_t length_t;
#define WOULD_BLOCK (errno == EAGAIN || errno == EWOULDBLOCK)
#endif

#include "internal.h"

enum { PACKET_BYTES = 2048 };

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    uint8_t bytes[sizeof ((bn_address *)0)->bytes];
} socket_address;

uint64_t bn_receive(const int64_t *sockets, uint32_t count, uint32_t most, bn_batch *datagrams) {
    uint8_t packet[PACKET_BYTES];
    uint64_t bytes = 0;
    for (uint32_t row = 0; row < count; row++) {
        for (uint32_t i = 0; i < most && sockets[row] >= 0; i++) {
            socket_address from = {.bytes = {0}};
            socklen_t from_size = sizeof from.bytes;
            int64_t size = recvfrom((socket_t)sockets[row], (char *)packet, PACKET_BYTES, 0,
                                    &from.any, &from_size);
            if (size < 0 && WOULD_BLOCK) break;
            /* Any other error tells of an earlier datagram's fate, or of one that is too long. */
            if (size < 0 || (size_t)from_size > sizeof from.bytes) continue;
            if (from.any.sa_family == AF_INET6) from.v6.sin6_flowinfo = 0; /* It names nobody. */
            bn_address address = {sockets[row], (uint32_t)from_size, {0}};
            memcpy(address.bytes, from.bytes, sizeof from.bytes);
            bn_batch_add(datagrams, (int32_t)row, packet, (size_t)size, &address);
            bytes += (uint64_t)size;
        }
    }
    return bytes;
}

uint64_t bn_send(bn_batch *datagrams, uint32_t *failed) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < datagrams->count; i++) {
        const bn_span span = datagrams->spans[i];
        const bn_address *address = &datagrams->addresses[i];
        socket_address to;
        memcpy(to.bytes, address->bytes, sizeof to.bytes);
        int64_t size = sendto((socket_t)address->socket, (const char *)datagrams->data + span.start,
                              (length_t)(span.end - span.start), 0, address->size ? &to.any : NULL,
                              (socklen_t)address->size);
        if (size < 0) ++*failed; /* A full buffer or a missing route is a lost datagram. */
        else bytes += (uint64_t)size;
    }
    bn_batch_clear(datagrams);
    return bytes;
}

int32_t bn_host(const bn_address *address, char *host, uint32_t size, int64_t *scope) {
    socket_address from;
    memcpy(from.bytes, address->bytes, sizeof from.bytes);
    bool v6 = from.any.sa_family == AF_INET6;
    void *number = v6 ? (void *)&from.v6.sin6_addr : (void *)&from.v4.sin_addr;
    *scope = v6 ? (int64_t)from.v6.sin6_scope_id : -1;
    if (!inet_ntop(from.any.sa_family, number, host, size)) return -1;
    return ntohs(v6 ? from.v6.sin6_port : from.v4.sin_port);
}
