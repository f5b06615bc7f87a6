/* Reads and sends datagrams, with one system call for each.
 *
 * A socket on all interfaces would answer from whichever address the route prefers, and the caller's
 * router drops a reply that is not from the address it called. So each datagram is read with the
 * address that was called (IP_PKTINFO; RFC 3542, 6), and a reply names that address as its source.
 */
#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#include <mswsock.h>
typedef SOCKET socket_t;
typedef WSACMSGHDR option_header;
#define WOULD_BLOCK (WSAGetLastError() == WSAEWOULDBLOCK)
#define OPTION(name) WSA_CMSG_##name
#define V4_SOURCE ipi_addr
#define REPORT_V6 IPV6_PKTINFO
#else
#define _GNU_SOURCE 1
#define __APPLE_USE_RFC_3542
#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
typedef int socket_t;
typedef struct cmsghdr option_header;
#define WOULD_BLOCK (errno == EAGAIN || errno == EWOULDBLOCK)
#define OPTION(name) CMSG_##name
#define V4_SOURCE ipi_spec_dst
#define REPORT_V6 IPV6_RECVPKTINFO
#endif

#include "internal.h"

enum { PACKET_BYTES = 2048, OPTION_BYTES = 64 };

/* A datagram with its address and its one option, as `transfer` hands them to the system. */
typedef struct {
    void *data;
    size_t size, peer_size, option_size;
    union { struct sockaddr any; struct sockaddr_in6 v6; } peer;
    option_header *option;
} envelope;

/* Send or receive. Return the datagram's size, or -1. */
static int64_t transfer(socket_t udp, envelope *e, bool sending) {
    struct sockaddr *peer = e->peer_size ? &e->peer.any : NULL;
    char *option = e->option_size ? (char *)e->option : NULL;
#ifdef _WIN32
    WSABUF data = {(ULONG)e->size, e->data};
    WSAMSG message = {peer, (INT)e->peer_size, &data, 1, {(ULONG)e->option_size, option}, 0};
    GUID id = WSAID_WSARECVMSG;
    static LPFN_WSARECVMSG receive;
    DWORD size;
    if (!receive && WSAIoctl(udp, SIO_GET_EXTENSION_FUNCTION_POINTER, &id, sizeof id, &receive,
                             sizeof receive, &size, NULL, NULL))
        return -1;
    if (sending ? WSASendMsg(udp, &message, 0, &size, NULL, NULL)
                : receive(udp, &message, &size, NULL, NULL))
        return -1;
    e->peer_size = (size_t)message.namelen;
    e->option_size = message.Control.len;
#else
    struct iovec data = {e->data, e->size};
    struct msghdr message = {.msg_name = peer, .msg_namelen = (socklen_t)e->peer_size,
                             .msg_iov = &data, .msg_iovlen = 1,
                             .msg_control = option, .msg_controllen = (socklen_t)e->option_size};
    int64_t size = sending ? sendmsg(udp, &message, 0) : recvmsg(udp, &message, 0);
    e->peer_size = message.msg_namelen;
    e->option_size = message.msg_controllen;
#endif
    return size;
}

bool bn_report_called(int64_t udp, bool v6) {
    const int on = 1;
    return !setsockopt((socket_t)udp, v6 ? IPPROTO_IPV6 : IPPROTO_IP, v6 ? REPORT_V6 : IP_PKTINFO,
                       (const char *)&on, sizeof on);
}

static bn_address address_of(int64_t udp, envelope *e) {
    const bool v6 = e->peer.any.sa_family == AF_INET6;
    bn_address address = {.socket = udp, .size = (uint32_t)e->peer_size};
    if (v6) e->peer.v6.sin6_flowinfo = 0; /* A flow label is no part of an address. */
    memcpy(address.bytes, &e->peer, sizeof address.bytes);
    if (e->option_size) {
        const uint8_t *info = OPTION(DATA)(e->option);
        address.called_size = v6 ? sizeof(struct in6_addr) : sizeof(struct in_addr);
        info += v6 ? offsetof(struct in6_pktinfo, ipi6_addr) : offsetof(struct in_pktinfo, ipi_addr);
        memcpy(address.called, info, address.called_size);
    }
    return address;
}

/* The option's interface stays 0, so that the routing table chooses the way out. */
static void name_source(envelope *e, const bn_address *address) {
    const bool v6 = address->called_size == sizeof(struct in6_addr);
    const size_t size = v6 ? sizeof(struct in6_pktinfo) : sizeof(struct in_pktinfo);
    memset(e->option, 0, e->option_size = OPTION(SPACE)(size));
    e->option->cmsg_len = (socklen_t)OPTION(LEN)(size);
    e->option->cmsg_level = v6 ? IPPROTO_IPV6 : IPPROTO_IP;
    e->option->cmsg_type = v6 ? IPV6_PKTINFO : IP_PKTINFO;
    uint8_t *info = OPTION(DATA)(e->option);
    info += v6 ? offsetof(struct in6_pktinfo, ipi6_addr) : offsetof(struct in_pktinfo, V4_SOURCE);
    memcpy(info, address->called, address->called_size);
}

uint64_t bn_receive(const int64_t *sockets, uint32_t count, uint32_t most, bn_batch *datagrams) {
    uint8_t packet[PACKET_BYTES];
    uint64_t bytes = 0, option[OPTION_BYTES / sizeof(uint64_t)];
    for (uint32_t row = 0; row < count; row++) {
        for (uint32_t i = 0; i < most && sockets[row] >= 0; i++) {
            envelope e = {packet, sizeof packet, sizeof e.peer, sizeof option, .option = (void *)option};
            int64_t size = transfer((socket_t)sockets[row], &e, false);
            if (size < 0 && WOULD_BLOCK) break;
            /* Any other error tells of an earlier datagram's fate, or of one that is too long. */
            if (size < 0 || e.peer_size > sizeof e.peer) continue;
            const bn_address address = address_of(sockets[row], &e);
            bn_batch_add(datagrams, (int32_t)row, packet, (size_t)size, &address);
            bytes += (uint64_t)size;
        }
    }
    return bytes;
}

uint64_t bn_send(bn_batch *datagrams, uint32_t *failed) {
    uint64_t bytes = 0, option[OPTION_BYTES / sizeof(uint64_t)];
    for (uint32_t i = 0; i < datagrams->count; i++) {
        const bn_span span = datagrams->spans[i];
        const bn_address *address = &datagrams->addresses[i];
        envelope e = {datagrams->data + span.start, span.end - span.start, address->size,
                      .option = (void *)option};
        memcpy(&e.peer, address->bytes, sizeof address->bytes);
        if (address->called_size) name_source(&e, address);
        int64_t size = transfer((socket_t)address->socket, &e, true);
        if (size < 0) ++*failed; /* A full buffer or a missing route is a lost datagram. */
        else bytes += (uint64_t)size;
    }
    bn_batch_clear(datagrams);
    return bytes;
}
